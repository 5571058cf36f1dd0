"""A stand-in for a language model, which knows the tiny corpus's cues."""

import re

from tests import tiny


def reply_to(request):
    lines = []
    for line in request.splitlines():
        if line.startswith("TEXT "):
            lines.append([line])
        for label, cues in tiny.CUES.items():
            for cue in re.findall("|".join(cues), line):
                lines[-1].append(f"{line.split()[0]}|{label.lower()}|8|{cue}")
    return "".join("\n".join([head, *(own or ["none"]), ""]) for head, *own in lines) + "END\n"
