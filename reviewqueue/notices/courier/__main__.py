import json
import resource
import sys
from dataclasses import asdict
from importlib import import_module

from reviewqueue.notices.courier.fence import Fence
from reviewqueue.notices.courier.parcel import Message, Outcome, Parcel

# A service may answer without end.
MAX_MEMORY = 512 * 2**20
PRIVATE = Outcome("refused", "It leads to a private address, which only an admin may use.")


def carry(parcel: Parcel) -> Outcome:
    fence = Fence(parcel.own_addresses)
    if not parcel.may_be_private:
        fence.raise_up()
    try:
        outcome: Outcome = import_module(f"{__package__}.{parcel.kind}").send(parcel)
    except Exception as error:  # Its text may quote the address.
        outcome = Outcome("failed", f"The service could not be reached ({type(error).__name__}).")
    return PRIVATE if fence.was_hit and outcome.result != "sent" else outcome


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    given = json.load(sys.stdin)
    json.dump(asdict(carry(Parcel(**given | {"message": Message(**given["message"])}))), sys.stdout)
