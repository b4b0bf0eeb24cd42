"""For each script on stdin, a JSON string to a line, prints its calls as Python reads them, or null if any part is code."""

import ast
import json
import sys


def read_call(statement: ast.stmt) -> str:
    assert isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    call = statement.value
    assert isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Name)
    assert call.func.value.id in ("pyautogui", "time", "x11") and all(keyword.arg for keyword in call.keywords)
    values = [ast.literal_eval(node) for node in call.args + [keyword.value for keyword in call.keywords]]
    assert all(type(value) in (str, int, float) for value in values)
    return call.func.attr + ":" + "\0".join(value for value in values if isinstance(value, str))


for line in sys.stdin:
    try:
        print(json.dumps([read_call(statement) for statement in ast.parse(json.loads(line)).body]), flush=True)
    except (AssertionError, SyntaxError, ValueError):
        print("null", flush=True)
