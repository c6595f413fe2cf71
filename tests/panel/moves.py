"""What scripted reviewers and builders say."""


def finding(text, line=1, kind="crash", file="work.txt", **more):
    return {"kind": kind, "file": file, "line": line, "text": text, **more}


def finds(*findings, **more):
    return {"result": {"findings": list(findings), **more}}


def answers(answer, reason, *ids):
    said = [{"finding": each, "answer": answer, "reason": reason} for each in ids]
    return {"sh": "echo again >> work.txt", "result": {"answers": said}}


def overrule(run, *findings, message=None, expect=200):
    body = {"action": "overrule", "findings": findings, "message": message}
    return run.instance.post(f"/decisions/{run.asks('stuck')['id']}", body, expect)


def stances(finding):
    return [said["stance"] for said in finding["history"]]
