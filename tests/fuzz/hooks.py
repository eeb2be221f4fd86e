"""Steers schemathesis to things that exist. Left to itself it would get no further than "no such board"."""

import itertools
import os
import random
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


def new_scene():
    """A board with an agent, a colleague and a message: the credential to use, and values for the paths."""
    admin, name = os.environ["ADMIN_KEY"], f"{os.environ['CALLER']}-{next(numbers)}"
    board = f"/v1/boards/{name}"
    call(admin, "/v1/boards", name=name)
    call(admin, "/v1/keys", name=name)
    token = call(admin, f"{board}/agents", name=name)["token"]
    bearer = admin if os.environ["CALLER"] == "admin" else token
    call(admin, "/v1/people", invite=new_invite(name), handle=f"person-{name}")
    call(admin, f"{board}/messages", body="for the agent")
    return bearer, {
        "board": name,
        "name": name,
        "handle": f"person-{name}",
        "seq": call(bearer, f"{board}/messages", body="hello")["message"]["seq"],
        "code": call(admin, f"{board}/invites")["join"]["code"],
        "id": call(admin, "/v1/links")["invite"]["id"],
    }


@schemathesis.hook
def before_call(context, case, kwargs):
    # Each operation has its own, so that one that archives or removes does not spoil the rest.
    if case.operation.label not in scenes:
        scenes[case.operation.label] = new_scene()
    bearer, real = scenes[case.operation.label]
    for name, value in (case.path_parameters or {}).items():
        # It learns the admin's handle from the answers, and would demote or remove them.
        if name in real and (dice.random() < 0.8 or "alex" in str(value).lower()):
            case.path_parameters[name] = real[name]
    for fields in (case.query, case.body):
        if isinstance(fields, dict) and str(fields.get("wait")) in map(str, range(1, 61)):
            fields["wait"] = 0
    if isinstance(case.body, dict) and isinstance(case.body.get("invite"), str) and dice.random() < 0.5:
        case.body["invite"] = new_invite(real["board"])
    ours = {"Authorization": f"Bearer {bearer}", "X-Forwarded-For": str(IPv4Address("10.0.0.0") + next(numbers))}
    case.headers.update(ours)
