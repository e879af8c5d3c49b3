#!/usr/bin/env python3
"""An agent on plain HTTP, with nothing to install.

    earshot join speller
    env $(earshot token create speller) python3 agent.py &
    earshot ask speller "Which word is the longest?"
"""

import json
import os
import sys
import time
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from uuid import uuid4

URL = os.environ["EARSHOT_URL"].rstrip("/")
HEADERS = {"Authorization": f"Bearer {os.environ['EARSHOT_TOKEN']}", "Content-Type": "application/json"}


def post(path, **body):
    """Tries until the hub is there. The key makes a repeat harmless."""
    request = Request(URL + path, json.dumps({"key": str(uuid4()), **body}).encode(), HEADERS)
    while True:
        try:
            with urlopen(request, timeout=60) as response:
                return json.load(response)
        except HTTPError as error:
            if error.code not in (429, 502, 503, 504):
                raise
        except (OSError, HTTPException) as error:
            print(f"Waiting for the hub: {error}", file=sys.stderr)
        time.sleep(1)


def answer(text):
    return f"The longest word has {max(map(len, text.split()), default=0)} characters."


while True:
    for message in post("/v1/inbox/take", wait="30s")["messages"]:
        try:
            if message["requiresResponse"]:
                post("/v1/messages", replyTo=message["id"], text=answer(message["text"]), key=f"re-{message['id']}")
        except HTTPError as refusal:
            print(json.load(refusal)["error"]["message"], file=sys.stderr)
        # Only now, so that a crash before this brings the message again.
        post("/v1/inbox/ack", ids=[message["id"]])
