"""Answers for Dataflow's API on loopback. It takes a job and runs nothing."""

import json


class Service:
    def __init__(self):
        self.state, self.errors, self.refusal = "JOB_STATE_DONE", [], None
        self.submissions, self.cancelled, self.polls = [], False, 0
        self.on_submission, self.busy = lambda: None, []

    @property
    def job(self):
        ((_, body),) = self.submissions
        return json.loads(body)

    def answer(self, method, path, body):
        path = path.partition("?")[0]
        if method == "POST":
            if self.refusal:
                return 403, {"error": {"code": 403, "message": self.refusal}}
            self.submissions.append((path, body))
            self.on_submission()
            return 200, {"id": "job-1", "currentState": "JOB_STATE_PENDING"}
        if self.busy and (status := self.busy.pop(0)):
            return status, {"error": {"code": status, "message": "Try again"}}
        if path.endswith("/messages"):
            messages = [
                {"messageText": text, "messageImportance": "JOB_MESSAGE_ERROR"}
                for text in self.errors
            ]
            return 200, {"jobMessages": messages}
        if path.endswith("/metrics"):
            return 200, {"metrics": []}
        if method == "PUT" and path.endswith("/jobs/job-1"):
            self.cancelled = json.loads(body)["requestedState"] in ("JOB_STATE_CANCELLED", 5)
        self.polls += 1
        return 200, {"id": "job-1", "currentState": self.state}
