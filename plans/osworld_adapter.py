"""Runs OSWorld's own machines, set-ups and evaluators for osworld.yaml.

    osworld_adapter.py check                    <SETTINGS  fails if the checkout cannot run with these settings
    osworld_adapter.py set-up STAGE_DIR SLOT    <JOB       starts a machine, sets the task up, and prints its url
    osworld_adapter.py score STAGE_DIR SLOT     <EPISODE   prints the verdict
    osworld_adapter.py stop STAGE_DIR SLOT                 stops the slot's machine, if it has one

Only the process that started a machine can stop it, and these commands are short. So set-up leaves a keeper behind,
which owns one machine for one job. They talk through files in a private temporary folder, the mailbox.
"""

import contextlib
import fcntl
import hashlib
import importlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

Json = dict[str, Any]
# An object of the checkout or of its libraries, which are imported only once the checkout is known.
Foreign = Any

POLL_SECONDS = 0.1
# A provider that is cut off while it starts a machine loses track of it, so it gets this long to finish.
BOOT_SECONDS = 480
LOG_BYTES = 1 << 20
# Where OSWorld looks for what a task needs, from the top of its checkout.
PROXY_FILE = "evaluation_examples/settings/proxy/dataimpulse.json"
GOOGLE_FILE = "evaluation_examples/settings/google/settings.json"
# To revert or stop a machine, these delete it.
DELETING_PROVIDERS = ("aws", "aliyun", "volcengine")


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def import_osworld(checkout: str) -> Foreign:
    os.chdir(checkout)
    sys.path.insert(0, checkout)
    return importlib.import_module("desktop_env.desktop_env")


def region_for(provider: str) -> str | None:
    return os.environ.get("AWS_REGION") if provider == "aws" else None


def check(settings: Json) -> None:
    provider = settings["provider"]
    if provider == "remote" and not (settings["machines"] and settings["revert"]):
        sys.exit("the provider remote needs `machines`, and `revert`: a command that puts one back as it was")
    if provider != "remote" and settings["revert"]:
        sys.exit("`revert` goes with the provider remote; any other reverts its own machines")
    if provider in DELETING_PROVIDERS and settings["machines"]:
        sys.exit(f"the provider {provider} would delete your `machines`; set `desktops`, and it starts its own")
    try:
        with contextlib.redirect_stdout(sys.stderr):
            osworld = import_osworld(settings["osworld"])
            if provider != "remote":  # This starts no machine, but finds a wrong name or a provider that is not set up.
                osworld.create_vm_manager_and_provider(provider, region_for(provider))
    except Exception as error:
        traceback.print_exc()
        if isinstance(error, ImportError):
            sys.exit(f"{error}; set `python` to the one that has OSWorld's requirements")
        sys.exit(f"OSWorld cannot start with the provider {provider}: {one_line(error)}")
    files = {"proxy": os.environ.get("PROXY_CONFIG_FILE", PROXY_FILE), "google_drive": GOOGLE_FILE}
    for need in settings["have"]:
        if not os.path.exists(files[need]):
            sys.exit(f"`have` lists {need}, but the checkout has no {files[need]}")
        # OSWorld would set the example's proxy up without an error, and every task behind it would score 0.
        if b'"your_username"' in Path(files[need]).read_bytes():
            sys.exit(f"`have` lists {need}, but {files[need]} still has the example's account; put yours there")


# The commands' side of the mailbox.


def temporary_path(*names: str) -> Path:
    folder = Path(tempfile.gettempdir(), f"cuaplan-osworld-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        sys.exit(f"{folder} belongs to another user; set TMPDIR to a folder of your own")
    return folder / hashlib.sha256(json.dumps(names).encode()).hexdigest()[:24]


def lock(path: Path, how: int) -> int:
    """Gives a descriptor, which holds the lock until every copy of it is closed."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
    except BlockingIOError:
        os.close(descriptor)
        raise
    return descriptor


def has_keeper(mailbox: Path) -> bool:
    try:
        os.close(lock(mailbox, fcntl.LOCK_SH | fcntl.LOCK_NB))
    except (BlockingIOError, FileNotFoundError) as error:
        return isinstance(error, BlockingIOError)
    return False


def post(path: Path, message: Json) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(message))
    draft.rename(path)


def wait_for(path: Path) -> Json | None:
    """Waits until the keeper writes path or ends, and then passes its log on, also after a timeout or Ctrl-C."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped while waiting for OSWorld"))
    with open(path.with_name("log"), "r+b") as log:
        try:
            while not path.exists() and has_keeper(path.parent):
                time.sleep(POLL_SECONDS)
        finally:
            sys.stderr.buffer.write(log.read()[-LOG_BYTES:] + b"\n")
            log.truncate(0)
    return json.loads(path.read_text()) if path.exists() else None


def print_answer(path: Path) -> None:
    answer = wait_for(path) or {"error": "the process that kept the machine has ended"}
    if "error" in answer:
        sys.exit(answer["error"])
    print(json.dumps(answer))


def set_up(mailbox: Path, run_dir: Path) -> None:
    mailbox.mkdir()
    alive = lock(mailbox, fcntl.LOCK_EX)
    post(mailbox / "job", json.load(sys.stdin))
    # The log is not in the run's folder, which may be sealed while a keeper still writes.
    with open(mailbox / "log", "ab") as log:
        keeper = [sys.executable, "-u", os.path.abspath(__file__), "keep", str(mailbox), str(run_dir), str(alive)]
        subprocess.Popen(
            keeper, stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=[alive], start_new_session=True
        )
    os.close(alive)
    print_answer(mailbox / "ready")


def score(mailbox: Path) -> None:
    gave_up = any("[INFEASIBLE]" in words for words in json.load(sys.stdin)["turn_texts"])
    post(mailbox / "ended", {"gave_up": gave_up})
    print_answer(mailbox / "verdict")


def stop(mailbox: Path) -> None:
    with contextlib.suppress(FileNotFoundError):  # No keeper has begun, or it has just ended.
        (mailbox / "stop").touch()
        wait_for(mailbox / "never")
    # A keeper removes this mark once its machine has stopped. Until then the slot must start no other.
    mark = mailbox / "machine"
    if mark.exists():
        sys.exit(f"the machine may still be running, so stop it yourself: {mark.read_text()}; then remove {mark}")
    shutil.rmtree(mailbox, ignore_errors=True)


# The keeper.


class RemoteProvider:
    """A provider, as OSWorld calls one, of a desktop that is already up at HOST[:SERVER[:CHROMIUM:VNC:VLC]]."""

    def __init__(self, revert: list[str], plan_dir: str) -> None:
        self.revert, self.plan_dir = revert, plan_dir

    def get_ip_address(self, machine: str) -> str:
        parts = machine.removeprefix("http://").rstrip("/").split(":")
        return ":".join(parts + ["", "5000", "9222", "8006", "8080"][len(parts) :])

    def revert_to_snapshot(self, machine: str, *_: object) -> None:
        subprocess.run([*self.revert, machine], cwd=self.plan_dir, check=True, start_new_session=True)

    def start_emulator(self, *_: object) -> None:
        """It is up."""

    def stop_emulator(self, *_: object) -> None:
        """It stays up."""


@contextlib.contextmanager
def no_hidden_failure(env: Foreign, is_harmless: Callable[[Foreign], bool]) -> Iterator[None]:
    """Raises if the last try of any request to the guest server failed.

    OSWorld logs most of those and goes on, so a dead desktop would be set up "successfully" and then score 0.
    """
    session = importlib.import_module("requests").Session
    send = session.send
    failures: dict[tuple[str, str], str] = {}

    def watched_send(self: object, request: Foreign, **options: object) -> Foreign:
        url = urlsplit(request.url)
        if (url.hostname, url.port) != (env.vm_ip.lower(), env.server_port):
            return send(self, request, **options)
        # An upload's body is a stream, which is new at each try.
        key = (url.path, repr(request.body) if isinstance(request.body, str | bytes) else "")
        failures[key] = "no answer"
        response = send(self, request, **options)
        if response.status_code < 500 or is_harmless(response):
            del failures[key]
        else:
            failures[key] = f"HTTP {response.status_code} {response.text[:200]}"
        return response

    with mock.patch.object(session, "send", watched_send):
        yield
    for (path, _), why in failures.items():
        raise RuntimeError(f"the guest server failed at {path}: {why}")


def is_missing_program(response: Foreign) -> bool:
    """To an evaluator that is an answer, since the model may have had to install the program."""
    return "No such file or directory" in response.text


class Keeper:
    def __init__(self, mailbox: Path, run_dir: Path) -> None:
        self.mailbox, self.run_dir = mailbox, run_dir
        self.job: Json = json.loads((mailbox / "job").read_text())
        self.env: Foreign = None
        self.in_steps = False
        # Held while the provider starts, reverts or stops the machine.
        self.provider_busy = threading.Lock()
        self.run_ended, self.signalled = threading.Event(), threading.Event()

    def run(self) -> None:
        """OSWorld gets the main thread, since its providers set signal handlers. Another thread ends the process."""
        signal.signal(signal.SIGTERM, lambda *_: self.signalled.set())
        threading.Thread(target=self.watch_run).start()
        threading.Thread(target=self.stop_when_asked).start()
        self.answer("ready", self.set_up)
        while not (self.mailbox / "ended").exists():
            time.sleep(POLL_SECONDS)
        self.answer("verdict", self.evaluate)
        while True:
            signal.pause()

    def answer(self, name: str, work: Callable[[], Json]) -> None:
        try:
            message = work()
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            message = {"error": one_line(error)}
        post(self.mailbox / name, message)

    def start_machine(self) -> None:
        provider, machine, plan_dir = self.job["provider"], self.job["machine"], os.getcwd()
        osworld = import_osworld(self.job["osworld"])
        if machine:
            claim = temporary_path("machine", machine)
            claim.touch()
            try:
                lock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise RuntimeError(f"another run is using {machine}") from None
        if provider == "remote":
            remote = RemoteProvider(self.job["revert"], plan_dir)
            osworld.create_vm_manager_and_provider = lambda *_, **__: (None, remote)
            provider = "docker"  # The constructor takes only names that it knows.
        with self.provider_busy:
            (self.mailbox / "machine").write_text(machine or f"a new one of the provider {provider}")
            # The constructor starts the machine, which must be stopped even if it then fails.
            self.env = osworld.DesktopEnv.__new__(osworld.DesktopEnv)
            self.env.__init__(
                provider_name=provider,
                region=region_for(provider),
                path_to_vm=machine or None,
                cache_dir=str(self.mailbox / "cache"),
                screen_size=(1920, 1080),
                headless=True,
                require_a11y_tree=False,
                enable_proxy="proxy" in self.job["have"],
                client_password=self.job["password"],
            )
            # OSWorld knows whether a machine of its own choice is new. It takes some that are given to it for new, too.
            self.env.is_environment_used |= bool(machine)
            if self.env.is_environment_used:
                self.env.reset()
            (self.mailbox / "machine").write_text(f"{self.env.path_to_vm} at {self.env.vm_ip}:{self.env.server_port}")

    def set_up(self) -> Json:
        self.start_machine()
        env, run_steps = self.env, self.env.setup_controller.setup

        def run_steps_or_raise(*args: object, **options: object) -> bool:
            self.in_steps = True
            if run_steps(*args, **options) is False:  # reset and evaluate would go on as if the steps had run.
                raise RuntimeError("OSWorld could not reach the guest server")
            self.in_steps = False
            return True

        env.setup_controller.setup = run_steps_or_raise
        with no_hidden_failure(env, self.is_probe):
            env.reset(task_config=self.job["task"])
        time.sleep(self.job["seconds_after_set_up"])
        return {"url": f"http://{env.vm_ip}:{env.server_port}"}

    def evaluate(self) -> Json:
        gave_up = json.loads((self.mailbox / "ended").read_text())["gave_up"]
        self.env.action_history.append("FAIL" if gave_up else "DONE")
        time.sleep(self.job["seconds_before_scoring"])
        with no_hidden_failure(self.env, lambda response: self.is_probe(response) or is_missing_program(response)):
            reward = round(float(self.env.evaluate()), 12)  # A mean of ones can come out just above 1.
        if not 0 <= reward <= 1:
            raise ValueError(f"the reward is {reward}, which is not from 0 to 1")
        said = "; the model said [INFEASIBLE]" if gave_up else ""
        return {"passed": reward == 1, "score": reward, "evidence": f"OSWorld's reward is {reward:g}{said}"}

    def is_probe(self, response: Foreign) -> bool:
        """Before its steps, OSWorld asks for /terminal only to see that the server is up, and takes any answer."""
        return self.in_steps and str(response.url).endswith("/terminal")

    def watch_run(self) -> None:
        """A run holds the lock on its folder until its process ends, in whatever way."""
        try:
            os.close(lock(self.run_dir, fcntl.LOCK_SH))
        finally:
            self.run_ended.set()

    def stop_when_asked(self) -> None:
        try:
            while not (self.run_ended.wait(POLL_SECONDS) or self.signalled.is_set()):
                if (self.mailbox / "stop").exists():
                    break
            is_settled = self.provider_busy.acquire(timeout=BOOT_SECONDS)
            if hasattr(self.env, "path_to_vm"):
                self.close_patiently()
            if not is_settled:
                raise TimeoutError("the provider was still starting the machine, and may not know of it yet")
            (self.mailbox / "machine").unlink(missing_ok=True)
            if self.run_ended.is_set():
                shutil.rmtree(self.mailbox, ignore_errors=True)
        except Exception:
            traceback.print_exc()
        finally:
            os.killpg(0, signal.SIGKILL)  # OSWorld may be in the middle of anything, and have helpers running.

    def close_patiently(self) -> None:
        for wait in (1, 4):
            with contextlib.suppress(Exception):
                self.close()
                return
            time.sleep(wait)
        self.close()

    def close(self) -> None:
        # OSWorld's Docker provider would hide a failure to remove its container, and then forget the container.
        if container := getattr(self.env.provider, "container", None):
            with contextlib.suppress(importlib.import_module("docker.errors").NotFound):
                container.remove(force=True, v=True)
            self.env.provider.container = None
        self.env.close()


def main(args: list[str]) -> None:
    match args:
        case ["check"]:
            check(json.load(sys.stdin))
        case ["keep", mailbox, run, alive]:
            os.set_inheritable(int(alive), False)  # A machine that held it would pass for its keeper.
            Keeper(Path(mailbox), Path(run)).run()
        case ["set-up" | "score" | "stop" as verb, stage_dir, slot]:
            run_dir = next(above for above in Path(stage_dir).resolve().parents if (above / "plan.yaml").exists())
            box = temporary_path(str(run_dir), slot)
            {"set-up": lambda: set_up(box, run_dir), "score": lambda: score(box), "stop": lambda: stop(box)}[verb]()
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
