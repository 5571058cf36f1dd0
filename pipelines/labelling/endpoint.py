"""An OpenAI-compatible chat server that the user named."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from urllib.parse import urlsplit

import regex

from propaganda_detection.pipelines.labelling.exchange import estimated_tokens
from propaganda_detection.processing.errors import InputError

KEY_VARIABLE = "OPENAI_API_KEY"
_RETRIES = 8
_SECONDS_FOR_A_REPLY = 3600  # A model on a laptop reads the examples slowly.
_TOO_LONG = regex.compile(r"context|too (?:long|large|many tokens)", regex.IGNORECASE)
# No tokenizer is this much thriftier than the estimate, so such a server dropped text.
_LEAST_SHARE_READ = 0.5


class Endpoint:
    """Sends the study and one request at a time. No message of this class holds the key."""

    def __init__(self, url: str, llm: str, study: str) -> None:
        try:
            import openai
        except ImportError:
            raise InputError('--endpoint needs the label extra: pip install ".[label]"') from None
        if not _is_address(url):
            raise InputError("--endpoint takes an address such as http://127.0.0.1:8080/v1")
        self.host = urlsplit(url).netloc.rpartition("@")[2]
        self._llm, self._study = llm, study
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no key has; set it again")
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",  # The client wants one, and local servers ignore it.
            max_retries=_RETRIES,
            timeout=openai.Timeout(_SECONDS_FOR_A_REPLY, connect=10),
            # A redirect would take the text to a host that the user never named.
            # So would a proxy from the environment, which can read all but https.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=url.startswith("https:")
            ),
        )

    def ask_all(self, requests: Iterator[str], keep: Callable[[str], None], parallel: int) -> None:
        """The first goes alone, to fill the server's cache. After a failure, no more are sent."""
        waiting: set[Future[None]] = set()
        with ThreadPoolExecutor(parallel) as pool:
            for number, request in enumerate(requests):
                waiting.add(pool.submit(lambda own: keep(self._ask(own)), request))
                if number == 0 or len(waiting) == parallel:
                    done, waiting = wait(waiting, return_when=FIRST_COMPLETED)
                    for future in done:
                        future.result()
            for future in waiting:
                future.result()

    def _ask(self, request: str) -> str:
        import openai

        size = estimated_tokens(self._study + request)
        try:
            completion = self._client.chat.completions.create(
                model=self._llm,
                messages=[
                    {"role": "system", "content": self._study},
                    {"role": "user", "content": request},
                ],
            )
            reply = completion.choices[0].message.content or ""
            read = completion.usage and completion.usage.prompt_tokens
        except openai.APIStatusError as error:
            cause = self._without_key(error.message)[:300]
            if error.status_code == 413 or (error.status_code != 429 and _TOO_LONG.search(cause)):
                raise self._too_long(size, cause) from None
            advice = f"; check {KEY_VARIABLE}" if error.status_code in (401, 403) else ""
            raise InputError(f"{self.host} refused the request: {cause}{advice}") from None
        except openai.APIConnectionError as error:
            raise InputError(f"{self.host} cannot be reached: {error.message}") from None
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError):
            raise InputError(
                f"{self.host} did not answer as a chat server; its address usually ends in /v1"
            ) from None
        if read and read < _LEAST_SHARE_READ * size:
            raise self._too_long(size, f"it read only {read:,}")
        return self._without_key(str(reply))

    def _too_long(self, size: int, cause: str) -> InputError:
        return InputError(
            f"the context of {self.host} is too short for about {size:,} tokens ({cause}); "
            "enlarge it, or send less with --example-articles and --request-words"
        )

    def _without_key(self, text: str) -> str:
        # A local server's "key" is often a short word, which an article may hold too.
        return text.replace(self._key, "[key]") if len(self._key) > 7 else text


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_whole = parts.hostname and parts.port != 0  # A port that is no number raises.
    except ValueError:
        return False
    return bool(is_whole) and url.isprintable() and url.startswith(("http://", "https://"))
