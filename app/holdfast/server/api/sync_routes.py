"""The routes that every laptop uses: signing in, sync and files."""

from datetime import timedelta
from typing import Annotated, Final, Literal

from fastapi import Header, Path, Query, Request, Response

from holdfast.domain import limits
from holdfast.domain.base_types import FrozenModel, Id
from holdfast.protocol import messages
from holdfast.protocol.messages import (
    BATCH_TYPE,
    MARK_HEADER,
    CancelOperationsRequest,
    ChangePasswordRequest,
    SignInRequest,
    SyncStatusRequest,
)
from holdfast.protocol.operations import Operation
from holdfast.protocol.refusals import refusal
from holdfast.server.access import authentication
from holdfast.server.access.authentication import ApiCaller
from holdfast.server.api.dependencies import (
    BINARY,
    BYTES,
    BatchBody,
    FileBody,
    FileHash,
    OperationBody,
    PageLimit,
    SmallBody,
    client_address,
    content_of,
    new_router,
    takes,
    takes_json,
)
from holdfast.server.api.laptop_version import refuse_decisions_if_too_old
from holdfast.server.api.middleware import (
    SignedInCaller,
    ThisOffice,
    problem,
    read_as,
    reply,
    too_many_operations,
)
from holdfast.server.api.single_operation import ApiOperationRequest, completed
from holdfast.server.batch.incoming_operation import RawOperation
from holdfast.server.office import Office
from holdfast.server.operations import acceptance
from holdfast.server.records import feed, street_map, uploads
from holdfast.server.storage.history import latest_mark

#: Only a failed write shows that a distant database or bucket is full. Laptops try again sooner.
_FULL_FOR: Final = timedelta(seconds=30)

Count = Annotated[int, Query(ge=0, lt=2**62)]


class HealthReply(FrozenModel):
    status: Literal["ok"]


router: Final = new_router()


@router.get("/health")
def health(request: Request, office: ThisOffice) -> HealthReply:
    """Answers once the server can read its database, and has room to write."""
    with office.database.reading() as connection:
        latest_mark(connection)
    ran_out_at = request.app.state.ran_out_at
    if (ran_out_at and abs(office.now() - ran_out_at) < _FULL_FOR) or office.has_a_full_disk():
        raise refusal("server-full")
    return HealthReply(status="ok")


@router.get("/office")
def read_office(office: ThisOffice) -> messages.OfficeInfo:
    """Which office this is. Needs no sign-in."""
    with office.database.reading() as connection:
        return office.current_info(connection)


@router.post("/sign-in", openapi_extra=takes_json(SignInRequest))
def sign_in(request: Request, office: ThisOffice, body: SmallBody) -> messages.SignInReply:
    """Gives this device a token, which lapses after 30 days without use."""
    return authentication.sign_in(office, read_as(SignInRequest, body), client_address(request))


@router.post("/sign-out", status_code=204)
def sign_out(office: ThisOffice, caller: SignedInCaller) -> None:
    """Revokes the token that it is sent with."""
    authentication.sign_out(office, caller)


@router.put(
    "/people/{person}/password", status_code=204, openapi_extra=takes_json(ChangePasswordRequest)
)
def set_password(
    request: Request,
    office: ThisOffice,
    caller: SignedInCaller,
    person: Annotated[Id, Path()],
    body: SmallBody,
) -> None:
    """Changes one's own password, or as an admin resets another's and signs them out."""
    authentication.set_password(
        office, caller, person, read_as(ChangePasswordRequest, body), client_address(request)
    )


@router.post(
    "/check", response_model=messages.SyncStatusReply, openapi_extra=takes_json(SyncStatusRequest)
)
def check(
    request: Request, office: ThisOffice, caller: SignedInCaller, body: SmallBody
) -> Response:
    """Proves the link, and says which of these operations are decided."""
    return reply(
        request,
        acceptance.check(office, caller, read_as(SyncStatusRequest, body or b"{}")).to_json(),
    )


@router.post(
    "/push",
    response_model=messages.PushReply,
    openapi_extra=takes(content_of(Operation, BATCH_TYPE)),
)
def push(
    request: Request,
    office: ThisOffice,
    caller: SignedInCaller,
    body: BatchBody,
    restoring: bool = False,
) -> Response:
    """Decides one operation a line, in order. `restoring` exempts them from the replay limit."""
    lines = body.removesuffix(b"\n").split(b"\n", limits.BATCH_OPERATIONS) if body else []
    if len(lines) > limits.BATCH_OPERATIONS:
        raise too_many_operations()
    if not restoring:
        refuse_decisions_if_too_old(request.headers, lines)
    sent = [RawOperation.line(line) for line in lines]
    return reply(request, acceptance.accept(office, caller, sent, restoring=restoring).to_json())


@router.post(
    "/cancel", response_model=messages.PushReply, openapi_extra=takes_json(CancelOperationsRequest)
)
def cancel(
    request: Request, office: ThisOffice, caller: SignedInCaller, body: BatchBody
) -> Response:
    """Decides each id as cancelled, unless it is decided already."""
    cancellations = read_as(CancelOperationsRequest, body).operations
    return reply(request, acceptance.accept(office, caller, cancellations).to_json())


@router.post(
    "/operations",
    response_model=messages.OperationDecision,
    openapi_extra=takes_json(ApiOperationRequest),
)
def send_operation(
    request: Request,
    office: ThisOffice,
    caller: SignedInCaller,
    body: OperationBody,
    idempotency_key: Annotated[str | None, Header(description="The operation's id.")] = None,
    if_match: Annotated[
        str | None, Header(description="The last step seen; for site.update, the site revision.")
    ] = None,
) -> Response:
    """Decides one operation. If it is not applied, the problem document holds the decision."""
    return decide_one(request, office, caller, completed(body, caller, idempotency_key, if_match))


def decide_one(request: Request, office: Office, caller: ApiCaller, sent: RawOperation) -> Response:
    answer = acceptance.accept(office, caller, [sent])
    decision = answer.decisions[0]
    if decision.receipt:
        response = reply(request, decision.to_json())
    else:
        response = problem(refusal(decision.code, decision.problems), decision)
    response.headers[MARK_HEADER] = answer.mark
    return response


@router.get("/operations/{operation}")
def read_operation(
    office: ThisOffice, caller: SignedInCaller, operation: Annotated[Id, Path()]
) -> messages.OperationDecision:
    """The stored decision, for the operation's author or for IT."""
    return acceptance.read_decision(office, caller, operation)


@router.get("/changes", response_model=messages.ChangeFeedPage)
def read_changes(
    request: Request,
    office: ThisOffice,
    caller: SignedInCaller,
    after: Count = 0,
    full: bool = False,
    limit: PageLimit = feed.PAGE_RECORDS,
) -> Response:
    """The records changed after a cursor. `full` includes content that this device sent."""
    most = min(limit, feed.PAGE_RECORDS)
    return reply(request, feed.read_changes(office, caller, after, most, full=full))


@router.get("/sites", response_model=messages.SiteListResponse)
def read_sites(
    request: Request,
    office: ThisOffice,
    caller: SignedInCaller,
    after: Annotated[str, Query(pattern=r"^[A-Za-z0-9_.:-]{0,80}$")] = "",
    limit: PageLimit = feed.PAGE_RECORDS,
    team: Annotated[str, Query(pattern=r"^[A-Za-z0-9_.:-]{0,80}$")] = "",
) -> Response:
    """The sites of one's teams; for an admin, of every team."""
    most = min(limit, feed.PAGE_RECORDS)
    return reply(request, feed.read_sites(office, caller, after, most, team or None))


@router.get("/uploads/{sha256}")
def read_upload(
    office: ThisOffice, caller: SignedInCaller, sha256: FileHash
) -> messages.UploadStatus:
    """How much of a file the office has from this person."""
    return uploads.upload_state(office, caller, sha256)


@router.put("/uploads/{sha256}", openapi_extra=takes(BYTES))
def upload_chunk(
    office: ThisOffice,
    caller: SignedInCaller,
    sha256: FileHash,
    chunk: FileBody,
    size: Count,
    offset: Count = 0,
) -> messages.UploadStatus:
    """Adds a chunk at `offset` to a file of `size` bytes. The reply says where to carry on."""
    return uploads.receive_chunk(office, caller, sha256, offset, size, chunk)


@router.put("/uploads/{sha256}/for/{inspection}", status_code=204)
def offer_file(
    office: ThisOffice, caller: SignedInCaller, sha256: FileHash, inspection: Annotated[Id, Path()]
) -> None:
    """Lets one upload a file that only a colleague's work on this inspection names."""
    uploads.offer_file(office, caller, sha256, inspection)


@router.get("/files/{sha256}", response_class=Response, responses={200: {"content": BYTES}})
def read_file(office: ThisOffice, caller: SignedInCaller, sha256: FileHash) -> Response:
    """A file of an inspection that one may read, or the logo."""
    return Response(uploads.read_file(office, caller, sha256), media_type=BINARY)


@router.get("/map/{sha256}", response_class=Response, responses={200: {"content": BYTES}})
def read_map_piece(
    office: ThisOffice,
    caller: SignedInCaller,
    sha256: FileHash,
    offset: Count = 0,
    length: Count = limits.MB,
) -> Response:
    """Part of one of the pieces of the street map, which the settings list."""
    piece = street_map.read_piece(office, caller, sha256)
    return Response(piece[offset : offset + length], media_type=BINARY)
