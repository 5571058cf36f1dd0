"""A Hugging Face Hub on loopback, in memory, for the real `huggingface_hub` client.

It serves model repositories to one user. Requests and answers follow the client's source.
The client picks Xet for uploads without asking the server, and speaks it from compiled code,
so clients of this server switch Xet off and send large files by Git LFS.
"""

import base64
import hashlib
import json
import os
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

LFS_SUFFIXES = (".safetensors", ".bin", ".pt", ".pkl", ".npy", ".model", ".gz")
LARGEST_REGULAR_FILE = 10_000_000
GITATTRIBUTES = "".join(f"*{end} filter=lfs diff=lfs merge=lfs -text\n" for end in LFS_SUFFIXES)
DATE = "2024-01-01T00:00:00.000Z"

_REPO = r"(?P<repo_id>[^/]+/[^/]+)"
_API = rf"/api/models/{_REPO}"
_REVISION = r"(?P<revision>[^/]+)"
_ROUTES = [
    ("GET", r"/api/whoami-v2", "_whoami"),
    ("POST", r"/api/repos/create", "_create_repo"),
    ("POST", r"/api/validate-yaml", "_validate_yaml"),
    ("GET", rf"{_API}/auth-check(?P<write>/write)?", "_auth_check"),
    ("GET", rf"{_API}/refs", "_refs"),
    ("GET", rf"{_API}/commits/{_REVISION}", "_history"),
    ("GET", rf"{_API}/tree/{_REVISION}(?:/(?P<folder>.*))?", "_tree"),
    ("GET", rf"{_API}/xet-(?:read|write)-token/.*", "_xet_token"),
    # A name without an owner is looked up too, and is never found.
    ("GET", rf"/api/models/(?P<repo_id>[^/]+(?:/[^/]+)?)(?:/revision/{_REVISION})?", "_info"),
    ("POST", rf"{_API}/branch/(?P<branch>[^/]+)", "_create_branch"),
    ("POST", rf"{_API}/tag/{_REVISION}", "_create_tag"),
    ("POST", rf"{_API}/preupload/{_REVISION}", "_preupload"),
    ("POST", rf"{_API}/commit/{_REVISION}", "_commit"),
    ("POST", rf"/{_REPO}\.git/info/lfs/objects/batch", "_lfs_batch"),
    ("POST", rf"/{_REPO}\.git/info/lfs/objects/verify", "_lfs_verify"),
    ("PUT", r"/storage/(?P<oid>\w+)", "_store_whole"),
    ("PUT", r"/storage/(?P<oid>\w+)/(?P<part>\d+)", "_store_part"),
    ("POST", r"/storage/(?P<oid>\w+)", "_join_parts"),
    ("GET", rf"/(?P<repo_id>[^/]+(?:/[^/]+)?)/resolve/{_REVISION}/(?P<path>.+)", "_download"),
]
_FOREIGN_SETTING = re.compile(r"HF_|HUGGING_?FACE_|TRANSFORMERS_|.*_PROXY$", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    query: dict[str, list[str]]
    headers: dict[str, str]
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Response:
    body: bytes | dict | list = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class Refusal(Exception):
    """An error as the Hub sends it: the client chooses its exception from these headers."""

    def __init__(self, status, message, *, code=None, commit=None, **body):
        headers = {
            "X-Error-Message": message.encode("unicode_escape").decode(),
            "X-Error-Code": code,
            "X-Repo-Commit": commit,
        }
        headers = {name: value for name, value in headers.items() if value}
        self.response = Response({"error": message, **body}, status, headers)


@dataclass(frozen=True)
class Blob:
    content: bytes
    sha256: str | None = None  # Set for large files, of which Git holds only a pointer.

    @property
    def in_git(self):
        if self.sha256 is None:
            return self.content
        version = "version https://git-lfs.github.com/spec/v1"
        return f"{version}\noid sha256:{self.sha256}\nsize {len(self.content)}\n".encode()

    @property
    def git_id(self):
        return hashlib.sha1(b"blob %d\0%b" % (len(self.in_git), self.in_git)).hexdigest()

    @property
    def etag(self):
        return self.sha256 or self.git_id


@dataclass(frozen=True)
class Commit:
    id: str
    title: str
    files: dict[str, Blob]
    parent: "Commit | None"


class Repository:
    def __init__(self, repo_id, *, private):
        self.id = repo_id
        self.private = private
        self.commits = {}
        self.tags = {}
        self.pull_requests = {}
        first = self.record("initial commit", {".gitattributes": Blob(GITATTRIBUTES.encode())})
        self.branches = {"main": first}

    def record(self, title, files, parent=None):
        contents = [(path, blob.git_id) for path, blob in files.items()]
        sha = hashlib.sha1(repr((self.id, len(self.commits), contents)).encode()).hexdigest()
        self.commits[sha] = Commit(sha, title, files, parent)
        return self.commits[sha]

    def at(self, revision):
        for names in (self.branches, self.tags, self.pull_requests, self.commits):
            if revision in names:
                return names[revision]
        raise Refusal(404, f"Invalid rev id: {revision}", code="RevisionNotFound")


class HubServer:
    """Serves from construction until `close()`; also a context manager.

    `requests` lists (method, path) in order of arrival. `lfs_uploads` maps a SHA-256 to the
    bytes that arrived through the large-file path. Files over `part_size` arrive in parts.
    """

    user = "researcher"
    token = "hf_loopback"

    def __init__(self, *, part_size=1_000_000):
        self.part_size = part_size
        self.requests = []
        self.lfs_uploads = {}
        self.repositories = {}
        self._parts = {}
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def files(self, repo_id, revision="main"):
        commit = self.repositories[repo_id].at(revision)
        return {path: blob.content for path, blob in commit.files.items()}

    def environment(self, cache_dir, token=True):
        """The whole environment of a client process. `token` may also be the token to send."""
        variables = {k: v for k, v in os.environ.items() if not _FOREIGN_SETTING.match(k)}
        variables |= {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(Path(cache_dir).resolve()),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_UPDATE_CHECK": "1",
            "HF_HUB_DISABLE_XET": "1",
            # Otherwise transformers asks a public service to convert a repository of .bin files.
            "DISABLE_SAFETENSORS_CONVERSION": "1",
            "NO_PROXY": "127.0.0.1",
        }
        if token:
            variables["HF_TOKEN"] = self.token if token is True else token
        return variables

    def answer(self, method, target, headers, body):
        url = urlsplit(target)
        request = Request(parse_qs(url.query), headers, body)
        with self._lock:
            self.requests.append((method, unquote(url.path)))
            for verb, pattern, name in _ROUTES:
                match = re.fullmatch(pattern, url.path)
                if match and verb == ("GET" if method == "HEAD" else method):
                    arguments = {k: unquote(v) for k, v in match.groupdict().items() if v}
                    try:
                        return getattr(self, name)(request, **arguments)
                    except Refusal as refusal:
                        return refusal.response
        return Refusal(404, f"The test Hub does not serve {method} {url.path}").response

    def _signed_in(self, request):
        credentials = request.headers.get("authorization")
        if credentials not in (None, f"Bearer {self.token}"):
            raise Refusal(401, "Invalid credentials in Authorization header")
        return credentials is not None

    def _require_token(self, request):
        if not self._signed_in(request):
            raise Refusal(401, "Invalid username or password.")

    def _repository(self, request, repo_id, *, write=False):
        repository = self.repositories.get(repo_id)
        if self._signed_in(request):
            if repository is None:
                raise Refusal(404, "Repository not found", code="RepoNotFound")
        elif repository is None or repository.private or write:
            # The client reads a bare 401 as "not found" only over HTTPS, so the code says it.
            raise Refusal(401, "Invalid username or password.", code="RepoNotFound")
        return repository

    def _whoami(self, request):
        self._require_token(request)
        auth = {"type": "access_token", "accessToken": {"displayName": "test", "role": "write"}}
        return Response({"type": "user", "name": self.user, "orgs": [], "auth": auth})

    def _auth_check(self, request, repo_id, write=None):
        self._repository(request, repo_id, write=bool(write))
        return Response()

    def _create_repo(self, request):
        self._require_token(request)
        wanted = request.json()
        owner = wanted.get("organization") or self.user
        if owner != self.user:
            message = f'You don\'t have the rights to create a model under the namespace "{owner}"'
            raise Refusal(403, message)
        repo_id = f"{owner}/{wanted['name']}"
        url = f"{self.url}/{repo_id}"
        if repo_id in self.repositories:
            raise Refusal(409, "You already created this model repo", url=url)
        private = wanted.get("visibility") == "private"
        self.repositories[repo_id] = Repository(repo_id, private=private)
        return Response({"url": url, "name": repo_id})

    def _validate_yaml(self, request):
        errors = [{"message": fault} for fault in _card_faults(request.json()["content"])]
        return Response({"errors": errors, "warnings": []}, 400 if errors else 200)

    def _info(self, request, repo_id, revision="main"):
        repository = self._repository(request, repo_id)
        commit = repository.at(revision)
        card = commit.files.get("README.md")
        metadata = _card_metadata(card.content.decode()) if card else {}
        return Response(
            {
                "id": repo_id,
                "author": self.user,
                "sha": commit.id,
                "private": repository.private,
                "lastModified": DATE,
                "siblings": [{"rfilename": path} for path in sorted(commit.files)],
                "cardData": metadata,
                "tags": metadata.get("tags", []),
                "pipeline_tag": metadata.get("pipeline_tag"),
                "library_name": metadata.get("library_name"),
            }
        )

    def _refs(self, request, repo_id):
        repository = self._repository(request, repo_id)

        def listed(prefix, refs):
            return [
                {"name": name, "ref": prefix + name, "targetCommit": commit.id}
                for name, commit in refs.items()
            ]

        return Response(
            {
                "branches": listed("refs/heads/", repository.branches),
                "tags": listed("refs/tags/", repository.tags),
                "pullRequests": listed("", repository.pull_requests),
                "converts": [],
            }
        )

    def _history(self, request, repo_id, revision):
        commit = self._repository(request, repo_id).at(revision)
        common = {"authors": [{"user": self.user}], "date": DATE, "message": ""}
        history = []
        while commit:
            history.append({"id": commit.id, "title": commit.title, **common})
            commit = commit.parent
        return Response(history)

    def _tree(self, request, repo_id, revision, folder=""):
        commit = self._repository(request, repo_id).at(revision)
        recursive = request.query.get("recursive", [""])[0].lower() in ("true", "1")
        prefix = f"{folder.rstrip('/')}/" if folder else ""
        entries = {}
        for path, blob in sorted(commit.files.items()):
            if not path.startswith(prefix):
                continue
            *parents, _ = path.removeprefix(prefix).split("/")
            for depth in range(len(parents) if recursive else min(len(parents), 1)):
                parent = prefix + "/".join(parents[: depth + 1])
                entries[parent] = {"type": "directory", "oid": commit.id, "size": 0}
            if recursive or not parents:
                size = len(blob.content)
                entries[path] = {"type": "file", "oid": blob.git_id, "size": size}
                if blob.sha256:
                    pointer = {"oid": blob.sha256, "size": size, "pointerSize": len(blob.in_git)}
                    entries[path]["lfs"] = pointer
        if folder and not entries:
            raise Refusal(404, f'{folder} does not exist on "{revision}"', code="EntryNotFound")
        return Response([{"path": path, **entry} for path, entry in entries.items()])

    def _download(self, request, repo_id, revision, path):
        commit = self._repository(request, repo_id).at(revision)
        if path not in commit.files:
            raise Refusal(404, "Entry not found", code="EntryNotFound", commit=commit.id)
        blob = commit.files[path]
        size = len(blob.content)
        headers = {"X-Repo-Commit": commit.id, "ETag": f'"{blob.git_id}"'}
        if blob.sha256:
            headers |= {"X-Linked-Etag": f'"{blob.sha256}"', "X-Linked-Size": str(size)}
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("range", "")):
            first, last = int(wanted[1]), min(int(wanted[2] or size), size - 1)
            headers["Content-Range"] = f"bytes {first}-{last}/{size}"
            return Response(blob.content[first : last + 1], 206, headers)
        return Response(blob.content, 200, headers)

    def _create_branch(self, request, repo_id, branch):
        repository = self._repository(request, repo_id, write=True)
        if branch in repository.branches:
            raise Refusal(409, f"Reference refs/heads/{branch} already exists")
        repository.branches[branch] = repository.at(request.json().get("startingPoint", "main"))
        return Response({})

    def _create_tag(self, request, repo_id, revision):
        repository = self._repository(request, repo_id, write=True)
        tag = request.json()["tag"]
        if tag in repository.tags:
            raise Refusal(409, f"Tag reference {tag} already exists")
        repository.tags[tag] = repository.at(revision)
        return Response({})

    def _preupload(self, request, repo_id, revision):
        present = self._repository(request, repo_id, write=True).at(revision).files
        answers = [
            {
                "path": file["path"],
                "uploadMode": "lfs" if _is_large(file["path"], file["size"]) else "regular",
                "shouldIgnore": False,
                "oid": present[file["path"]].etag if file["path"] in present else None,
            }
            for file in request.json()["files"]
        ]
        return Response({"files": answers})

    def _commit(self, request, repo_id, revision):
        repository = self._repository(request, repo_id, write=True)
        parent = repository.at(revision)
        refs = repository.pull_requests if revision.startswith("refs/pr/") else repository.branches
        if revision not in refs:
            raise Refusal(404, f"{revision} is not a branch", code="RevisionNotFound")
        header, *operations = map(json.loads, request.body.splitlines())
        if not parent.id.startswith(header["value"].get("parentCommit", "")):
            raise Refusal(412, "A commit has happened since. Please refresh and try again.")
        files = dict(parent.files)
        for operation in operations:
            self._apply(operation["key"], operation["value"], files)
        commit = repository.record(header["value"]["summary"], files, parent)
        answer = {"commitOid": commit.id, "commitUrl": f"{self.url}/{repo_id}/commit/{commit.id}"}
        if "create_pr" in request.query:
            number = len(repository.pull_requests) + 1
            refs, revision = repository.pull_requests, f"refs/pr/{number}"
            answer["pullRequestUrl"] = f"{self.url}/{repo_id}/discussions/{number}"
        refs[revision] = commit
        return Response(answer)

    def _apply(self, kind, operation, files):
        path = operation["path"]
        if kind == "file":
            content = base64.b64decode(operation["content"])
            if _is_large(path, len(content)):
                raise Refusal(400, f"{path} must be uploaded with Git LFS")
            files[path] = Blob(content)
        elif kind == "lfsFile":
            if operation["oid"] not in self.lfs_uploads:
                raise Refusal(400, f"The LFS pointer {path} points to a file that does not exist")
            files[path] = Blob(self.lfs_uploads[operation["oid"]], operation["oid"])
        else:
            inside = [name for name in files if name.startswith(f"{path.rstrip('/')}/")]
            doomed = inside if kind == "deletedFolder" else files.keys() & {path}
            if not doomed:
                raise Refusal(404, "A file with this name doesn't exist", code="EntryNotFound")
            for name in doomed:
                del files[name]

    def _xet_token(self, request, repo_id):
        raise Refusal(400, "The test Hub has no Xet storage: set HF_HUB_DISABLE_XET=1")

    def _lfs_batch(self, request, repo_id):
        self._repository(request, repo_id, write=True)
        verify = {"href": f"{self.url}/{repo_id}.git/info/lfs/objects/verify"}
        objects = request.json()["objects"]
        for wanted in objects:
            if wanted["oid"] in self.lfs_uploads:
                continue
            upload = {"href": f"{self.url}/storage/{wanted['oid']}"}
            if wanted["size"] > self.part_size:
                numbers = range(1, -(-wanted["size"] // self.part_size) + 1)
                urls = {f"{number:05}": f"{upload['href']}/{number}" for number in numbers}
                upload["header"] = {"chunk_size": str(self.part_size), **urls}
            wanted["actions"] = {"upload": upload, "verify": verify}
        in_parts = any(wanted["size"] > self.part_size for wanted in objects)
        return Response({"transfer": "multipart" if in_parts else "basic", "objects": objects})

    def _lfs_verify(self, request, repo_id):
        self._repository(request, repo_id, write=True)
        claim = request.json()
        stored = self.lfs_uploads.get(claim["oid"])
        if stored is None or len(stored) != claim["size"]:
            raise Refusal(404, f"No object {claim['oid']} of {claim['size']} bytes")
        return Response({})

    def _store_whole(self, request, oid):
        return self._store(oid, request.body)

    def _store_part(self, request, oid, part):
        etag = f'"{hashlib.sha256(request.body).hexdigest()}"'
        self._parts[oid, int(part), etag] = request.body
        return Response(headers={"ETag": etag})

    def _join_parts(self, request, oid):
        keys = [(oid, part["partNumber"], part["etag"]) for part in request.json()["parts"]]
        return self._store(oid, b"".join(self._parts.get(key, b"") for key in keys))

    def _store(self, oid, content):
        if hashlib.sha256(content).hexdigest() != oid:
            raise Refusal(400, f"The upload's SHA-256 is not {oid}")
        self.lfs_uploads[oid] = content
        return Response()


def _is_large(path, size):
    return size > LARGEST_REGULAR_FILE or (size > 0 and path.endswith(LFS_SUFFIXES))


def _card_metadata(card):
    block = re.match(r"\s*---\r?\n(.*?)\r?\n---", card, re.DOTALL)
    return (block and yaml.safe_load(block[1])) or {}


def _card_faults(card):
    """The faults that generated cards are prone to. The Hub itself checks more."""
    try:
        metadata = _card_metadata(card)
    except yaml.YAMLError as error:
        yield f"Invalid YAML: {error}"
        return
    if not isinstance(metadata, dict):
        yield "The metadata must be a mapping"
        return
    for key in ("base_model", "datasets"):
        names = metadata.get(key, [])
        for name in names if isinstance(names, list) else [names]:
            if not (isinstance(name, str) and re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name)):
                yield f'"{key}" with value "{name}" is not a valid id'
    for model in metadata.get("model-index", []):
        yield from _missing(model, "model-index", "name", "results")
        for result in model.get("results") or []:
            yield from _missing(result, "results", "metrics")
            yield from _missing(result.get("task"), "task", "type")
            yield from _missing(result.get("dataset"), "dataset", "name", "type")
            for metric in result.get("metrics") or []:
                yield from _missing(metric, "metrics", "type", "value")


def _missing(mapping, name, *keys):
    return [f'"{name}.{key}" is required' for key in keys if (mapping or {}).get(key) is None]


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # Snapshots are fetched by several threads at once.


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        received = self.rfile.read(int(headers.get("content-length", 0)))
        response = self.server.hub.answer(self.command, self.path, headers, received)
        is_json = not isinstance(response.body, bytes)
        body = json.dumps(response.body, default=str).encode() if is_json else response.body
        self.send_response(response.status)
        self.send_header("Content-Type", f"application/{'json' if is_json else 'octet-stream'}")
        self.send_header("Content-Length", str(len(body)))
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *arguments):
        """Tests read `HubServer.requests` instead."""
