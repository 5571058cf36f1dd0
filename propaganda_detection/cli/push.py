"""Upload a model to the Hugging Face Hub, as one self-contained repository."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repository", metavar="REPO", help="such as user/name")
    parser.add_argument("--model", required=True, help="a folder, a bundled model or a Hub id")
    parser.add_argument("--member", help="upload only this member, such as si-1")
    parser.add_argument("--private", action="store_true", help="make the repository private")
    parser.add_argument("--branch", help="the branch to upload to (main)")
    parser.add_argument(
        "--create-pr", action="store_true", help="open a pull request against the branch"
    )


def run(arguments: argparse.Namespace) -> int:
    from propaganda_detection.modeling.detector import PropagandaDetector
    from propaganda_detection.pipelines.sharing.bundled import resolve_model
    from propaganda_detection.pipelines.sharing.hub import check_access, push

    check_access(arguments.repository)
    commit = push(
        PropagandaDetector.from_pretrained(resolve_model(arguments.model)),
        arguments.repository,
        member=arguments.member,
        private=arguments.private or None,
        revision=arguments.branch,
        create_pr=arguments.create_pr,
    )
    print(commit.pr_url or commit.commit_url)
    return 0
