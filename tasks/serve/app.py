"""The service's routes, and who may call them."""

import os
import re
from asyncio import Semaphore, timeout
from hmac import compare_digest
from importlib.metadata import version
from ipaddress import ip_address
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from ..detector import Detector
from ..model_card import Origin
from ..profile import Row
from ..score.drift import notices_of
from .current import Current
from .records import MAX_BODY_BYTES, MAX_RECORDS, Fault, RefusedError, read_records

BODY_SECONDS = 60  # a stalled sender would hold one of the connections for good


class Records(BaseModel):
    records: list[dict[str, Any]] = Field(max_length=MAX_RECORDS, description="Each with every feature of /model.")


class Verdict(BaseModel):
    predicted: str
    score: float
    alert: bool


class Verdicts(BaseModel):
    model: str = Field(description="The `id` of the model that answered.")
    results: list[Verdict]
    notices: list[str] = Field(description="Unknown categories, and a large shift from the training data.")


class Health(BaseModel):
    status: Literal["ok", "stale"] = Field(description="Stale: the folder holds a newer model that cannot be loaded.")
    model: str


class Details(BaseModel):
    id: str
    estimator: str
    origin: Origin
    generated: bool = Field(description="Whether it was trained on generated data.")
    classes: list[str]
    normal: list[str]
    threshold: float | None
    features: dict[str, Literal["number", "text", "time"]]
    example: Row
    limits: dict[str, int]


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def create_app(current: Current, token: str | None) -> FastAPI:
    def with_token(given: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> None:
        if not compare_digest(given.credentials.encode(), str(token).encode()):
            raise HTTPException(401, "Wrong token.", {"WWW-Authenticate": "Bearer"})

    async def by_local_name(request: Request) -> None:
        # Otherwise a web page could point its own name at this machine, and read the answers.
        # The header itself, since `request.url` puts the server's own address in the place of an odd name.
        if not is_loopback(re.sub(r":\d+$", "", request.headers.get("host", "")).strip("[]").lower()):
            raise HTTPException(403, "Without a token, call this service as localhost or 127.0.0.1.")

    # FastAPI's documentation pages load their scripts from a CDN.
    app = FastAPI(title="rarewatch", version=version("rarewatch"), docs_url=None, redoc_url=None)
    guarded = APIRouter(dependencies=[Depends(with_token if token else by_local_name)])
    cores = Semaphore(os.cpu_count() or 1)

    @app.exception_handler(RefusedError)
    async def refuse(_request: Request, error: RefusedError) -> JSONResponse:
        return JSONResponse({"detail": error.detail}, error.status)

    @app.get("/health")
    async def health() -> Health:
        return Health(status="stale" if current.problem else "ok", model=current.detector.card.id)

    @guarded.get("/model")
    async def model() -> Details:
        card = current.detector.card
        return Details(
            id=card.id,
            estimator=card.estimator,
            origin=card.origin,
            generated=card.spec.generated,
            classes=card.classes,
            normal=card.spec.label.normal,
            threshold=card.alerts.threshold,
            features={name: card.spec.columns[name].type for name in card.spec.features},
            example=card.usual_row,
            limits={"body_bytes": MAX_BODY_BYTES, "records": MAX_RECORDS},
        )

    # The body is read here and not by FastAPI, which would take in any amount before checking it.
    body = {"required": True, "content": {"application/json": {"schema": Records.model_json_schema()}}}

    @guarded.post("/predict", openapi_extra={"requestBody": body})
    async def predict(request: Request) -> Verdicts:
        """One verdict for each record, in order. If any record is bad, none is scored."""
        content = await _bounded_body(request)
        async with cores:
            return await run_in_threadpool(_score, current.detector, content)

    app.include_router(guarded)
    return app


async def _bounded_body(request: Request) -> bytes:
    too_large = RefusedError(413, Fault([], f"over the limit of {MAX_BODY_BYTES // 2**20} MiB; send several requests"))
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    content = bytearray()
    try:
        async with timeout(BODY_SECONDS):
            async for piece in request.stream():
                content += piece
                if len(content) > MAX_BODY_BYTES:
                    raise too_large
    except TimeoutError:
        raise RefusedError(408, Fault([], f"not sent within {BODY_SECONDS} seconds")) from None
    except ClientDisconnect:
        raise RefusedError(400, Fault([], "cut short")) from None
    return bytes(content)


def _score(detector: Detector, body: bytes) -> Verdicts:
    rows = read_records(detector, body)
    results = detector.verdicts(rows).to_dict("records")
    return Verdicts.model_validate(
        {"model": detector.card.id, "results": results, "notices": notices_of(detector.card, rows)}
    )
