"""A stand-in for OSWorld's DesktopEnv, whose machines are test desktops. It has the habits that an adapter must mind.

The checkout's file `ledger` gets a line for each machine that starts or stops, and for each evaluation.
"""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import requests
from docker import Container


def note(line: str) -> None:
    with open("ledger", "a") as ledger:
        print(line, file=ledger)


class Provider:
    """Knows its machine only in memory, and gives it a new port each time. Nothing else would end the machine."""

    desktop = None

    def start_emulator(self, *_: object) -> None:
        if not self.desktop:
            start = [os.environ["TEST_DESKTOP"], "start", "0"]
            desktop = subprocess.Popen(start, stdout=subprocess.PIPE, text=True, start_new_session=True)
            self.address = desktop.stdout.readline().strip().removeprefix("http://")
            note(f"start {self.address} {desktop.pid}")
            while Path("slow-boot").exists():
                time.sleep(0.05)
            self.desktop = desktop

    def get_ip_address(self, _: str) -> str:
        return self.address + ":9222:8006:8080"

    def revert_to_snapshot(self, *_: object) -> None:
        self.stop_emulator()

    def stop_emulator(self, *_: object) -> None:
        if Path("cannot-stop").exists():
            raise RuntimeError("the cloud says no")
        if self.desktop:
            self.desktop.send_signal(signal.SIGTERM)
            self.desktop.wait()
            self.desktop = None
            note(f"stop {self.address}")


class DockerProvider(Provider):
    """Hides a failure to stop, and then forgets its container."""

    container = None

    def start_emulator(self, *_: object) -> None:
        super().start_emulator()
        self.container = Container(super().stop_emulator)

    def stop_emulator(self, *_: object) -> None:
        if self.container:
            with contextlib.suppress(Exception):
                self.container.remove()
            self.container = None


def create_vm_manager_and_provider(name: str, *_: object) -> tuple[None, Provider]:
    return None, {"docker": DockerProvider, "vmware": Provider}[name]()


class SetupController:
    def __init__(self, url: str) -> None:
        self.url = url

    def execute(self, script: str | list[str]) -> str | None:
        """Hides every failure, and prints to stdout."""
        command = ["sh", "-c", script] if isinstance(script, str) else script
        try:
            answer = requests.post(self.url + "/execute", json={"command": command}).json()
        except requests.RequestException:
            return None
        print(answer)
        return answer.get("output")

    def setup(self, steps: list[dict], _use_proxy: bool = False) -> bool:
        for step in steps:
            if step["type"] == "unreachable":
                return False
            self.execute(step["command"])
        return True


class DesktopEnv:
    def __init__(self, provider_name: str, path_to_vm: str | None, **_: object) -> None:
        self.manager, self.provider = create_vm_manager_and_provider(provider_name)
        self.is_environment_used = {"docker": False, "vmware": True}[provider_name]
        self.path_to_vm = path_to_vm or "image"
        self.start()
        self.action_history = []

    def start(self) -> None:
        self.provider.start_emulator(self.path_to_vm)
        self.vm_ip, port, _, _, _ = self.provider.get_ip_address(self.path_to_vm).split(":")
        self.server_port = int(port)
        self.setup_controller = SetupController(f"http://{self.vm_ip}:{port}")

    def reset(self, task_config: dict | None = None) -> None:
        self.action_history.clear()
        if self.is_environment_used:
            self.provider.revert_to_snapshot(self.path_to_vm, "init_state")
            self.start()
            self.is_environment_used = False
        if task_config:
            self.task = task_config
            self.setup_controller.setup(task_config.get("config", []), False)

    def evaluate(self) -> float:
        """The reward is what the task's command prints."""
        note(f"evaluate {self.task['id']}")
        evaluator = self.task["evaluator"]
        self.setup_controller.setup(evaluator.get("postconfig", []), False)
        gave_up = self.action_history[-1:] == ["FAIL"]
        if evaluator.get("func") == "infeasible":
            return int(gave_up)
        return 0 if gave_up else float(self.setup_controller.execute(evaluator["command"]) or 0)

    def close(self) -> None:
        self.provider.stop_emulator(self.path_to_vm)
