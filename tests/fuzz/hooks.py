"""Steers schemathesis to things that exist. Left to itself it would get no further than "no such board"."""

import itertools
import os
import random
import re
from ipaddress import IPv4Address

import requests
import schemathesis

# Hypothesis reseeds the shared generator for each example, which would give the same draws every time.
dice = random.Random()
numbers = itertools.count()
scenes = {}


def call(bearer, path, **body):
    answer = requests.post(os.environ["SERVER"] + path, json=body, headers={"Authorization": f"Bearer {bearer}"})
    answer.raise_for_status()
    return answer.json()


def new_invite(board):
    return call(os.environ["ADMIN_KEY"], "/v1/links", board=board)["link"].rsplit("/")[-1]


def new_scene(path):
    """A board with an agent, a colleague, a message and a device: the credential to use, and values for the paths."""
    admin, name = os.environ["ADMIN_KEY"], f"{os.environ['CALLER']}-{next(numbers)}"
    board = f"/v1/boards/{name}"
    call(admin, "/v1/boards", name=name)
    call(admin, "/v1/keys", name=name)
    token = call(admin, f"{board}/agents", name=name)["token"]
    bearer = admin if os.environ["CALLER"] == "admin" else token
    call(admin, "/v1/people", invite=new_invite(name), handle=f"person-{name}")
    call(admin, f"{board}/messages", body="for the agent")
    real = {
        "board": name,
        "name": name,
        "handle": f"person-{name}",
        "seq": call(bearer, f"{board}/messages", body="hello")["message"]["seq"],
        "code": call(admin, f"{board}/invites")["join"]["code"],
        "id": call(admin, "/v1/links")["invite"]["id"],
    }
    # A person has at most 100 devices.
    if not re.search("device|session|dispatch", path):
        return bearer, real
    device = call(admin, "/v1/devices", name=name)["secret"]
    facts = {"harness": "codex", "native_id": name, "folder": "/work", "active_at": "2026-01-02T03:04:05Z"}
    call(device, "/v1/device/report", sessions=[{**facts, "state": "unknown", "attended": False, "gone": False}])
    session = call(admin, "/v1/sessions", harness="codex", native_id=name, project="work")["session"]["id"]
    call(admin, f"{board}/grants", agent=name, scopes=["sessions", "history", "dispatch"])
    call(bearer, f"{board}/dispatches", session=session, prompt="hello")
    call(admin, f"/v1/sessions/{session}/history")
    work = call(device, "/v1/device/work")
    is_devices = path.startswith("/v1/device/")
    return device if is_devices else bearer, {
        "device": name,
        "session": session,
        "dispatch": work["orders"][0]["id"],
        "mark": work["captures" if "captures" in path else "orders"][0]["mark"],
        **real,
    }


@schemathesis.hook
def before_call(context, case, kwargs):
    # Each operation has its own, so that one that archives or removes does not spoil the rest.
    if case.operation.label not in scenes:
        scenes[case.operation.label] = new_scene(case.operation.path)
    bearer, real = scenes[case.operation.label]
    for name, value in (case.path_parameters or {}).items():
        # It learns the admin's handle from the answers, and would demote or remove them.
        if name in real and (dice.random() < 0.8 or "alex" in str(value).lower()):
            case.path_parameters[name] = real[name]
    for fields in (case.query, case.body):
        if isinstance(fields, dict) and str(fields.get("wait")) in map(str, range(1, 61)):
            fields["wait"] = 0
    # This route cuts a longer wait to a minute, where the others refuse it.
    if case.operation.path == "/v1/me/merges" and str((case.query or {}).get("wait")).isdecimal():
        case.query["wait"] = 0
    if isinstance(case.body, dict) and isinstance(case.body.get("invite"), str) and dice.random() < 0.5:
        case.body["invite"] = new_invite(real["board"])
    ours = {"Authorization": f"Bearer {bearer}", "X-Forwarded-For": str(IPv4Address("10.0.0.0") + next(numbers))}
    case.headers.update(ours)
