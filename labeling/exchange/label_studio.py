"""Label Studio's JSON: a list of tasks, each with a person's annotations and a model's predictions."""

import json
from typing import Any
from urllib.parse import quote

from index.errors import WarmerError
from labeling.exchange.records import DataSet, Entry, Row, Sheet


def render(data: DataSet) -> bytes:
    return ("[\n" + ",\n".join(json.dumps(_task(entry)) for entry in data.entries) + "\n]\n").encode()


def _task(entry: Entry) -> dict[str, Any]:
    data: dict[str, Any] = {"image": _address(entry), "warmer_id": entry.id}
    if entry.path:
        data["path"] = str(entry.path)
    if entry.start is not None:
        data |= {"start": entry.start, "stop": entry.stop}
    choice = {"from_name": "choice", "to_name": "image", "type": "choices"}
    result = [choice | {"value": {"choices": entry.classes}}] if entry.classes else []
    if entry.by_person:
        return {"data": data, "annotations": [{"result": result}]}
    score = min((confidence for _, confidence in entry.scored()), default=None)
    return {"data": data, "predictions": [{"model_version": "warmer", "score": score, "result": result}]}


def _address(entry: Entry) -> str:
    """Label Studio serves local files from a subfolder of its document root: here, the collection's."""
    if entry.path is None:
        return entry.id
    inside_root = "/".join(entry.path.parts[1:][-(entry.id.count("/") + 2) :])
    return "/data/local-files/?d=" + quote(inside_root, errors="surrogateescape") + entry.fragment


def read(tasks: list[Any], name: str) -> Sheet:
    rows = []
    for number, task in enumerate(tasks, 1):
        try:
            picture = task["data"].get("warmer_id") or task["data"]["image"]
            for key in ("annotations", "predictions"):
                for answer in task.get(key) or []:
                    classes = tuple(c for part in answer["result"] for c in part["value"]["choices"])
                    rows.append(Row(picture, classes, key == "predictions"))
        except (KeyError, TypeError, AttributeError) as error:
            raise WarmerError(f"Task {number} of {name} is not a Label Studio task with choices.") from error
    return Sheet(rows)
