"""An episode as a short script would run it: boto3, a list of messages, and each request and response saved.

Usage: boto3_loop.py SLOT_URL MAX_STEPS NEW_DIR, with AWS_ENDPOINT_URL set to a mock on this machine.

It judges no action, and has the guest do nothing in place of each, so it does less than cuaplan does.
"""

import json
import os
import sys
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import boto3
from botocore.config import Config
from PIL import Image

MODEL = "us.anthropic.claude-opus-5-5"
WIDTH, HEIGHT = 1920, 1080
JSON = "application/json"
Object = dict[str, object]


class Desktop:
    def __init__(self, url: str, out: Path) -> None:
        self.url, self.out = url, out

    def screenshot(self, number: int) -> Object:
        with urlopen(self.url + "/screenshot", timeout=60) as answer:
            data: bytes = answer.read()
        with Image.open(BytesIO(data)) as picture:
            picture.load()
            if picture.size != (WIDTH, HEIGHT):
                raise ValueError(f"screenshot {number} is {picture.size}")
        (self.out / f"{number}.png").write_bytes(data)
        source = {"type": "base64", "media_type": "image/png", "data": b64encode(data).decode("ascii")}
        return {"type": "image", "source": source}

    def do_nothing(self) -> None:
        script = "import pyautogui; import time; time.sleep(0)"
        body = json.dumps({"command": ["python", "-c", script], "shell": False}).encode()
        with urlopen(Request(self.url + "/execute", body, {"Content-Type": JSON}), timeout=60) as answer:
            answer.read()


def request_for(messages: list[Object]) -> bytes:
    tool = {"type": "computer_20251124", "name": "computer", "display_width_px": WIDTH, "display_height_px": HEIGHT}
    request = {
        "anthropic_version": "bedrock-2023-05-31",
        "anthropic_beta": ["computer-use-2025-11-24"],
        "max_tokens": 16000,
        "output_config": {"effort": "max"},
        "system": "You operate a desktop computer. Stop when the task is done.",
        "tools": [tool],
        "messages": messages,
    }
    return json.dumps(request).encode()


def play(desktop: Desktop, max_steps: int) -> int:
    """Gives the number of calls that were made."""
    config = Config(region_name="us-east-1", retries={"total_max_attempts": 1})
    boto3.client("sts", config=config).get_caller_identity()
    client = boto3.client("bedrock-runtime", config=config)
    task: Object = {"type": "text", "text": "Rename the folder."}
    messages: list[Object] = [{"role": "user", "content": [task, desktop.screenshot(0)]}]
    for step in range(1, max_steps + 1):
        request = request_for(messages)
        (desktop.out / f"request-{step}.json").write_bytes(request)
        response = client.invoke_model(modelId=MODEL, body=request, contentType=JSON, accept=JSON)["body"].read()
        (desktop.out / f"response-{step}.json").write_bytes(response)
        blocks = json.loads(response)["content"]
        call = next((block for block in blocks if block["type"] == "tool_use"), None)
        if call is None:
            return step
        desktop.do_nothing()
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": [desktop.screenshot(step)]}
        messages.append({"role": "assistant", "content": blocks})
        messages.append({"role": "user", "content": [result]})
    return max_steps


if __name__ == "__main__":
    if len(sys.argv) != 4 or urlsplit(os.environ.get("AWS_ENDPOINT_URL", "")).hostname != "127.0.0.1":
        sys.exit(__doc__)
    folder = Path(sys.argv[3])
    folder.mkdir(parents=True)
    print(play(Desktop(sys.argv[1], folder), int(sys.argv[2])), "calls")
