"""The programs that the office sends webhooks to. All but the count need a live link."""

from collections.abc import Sequence

from holdfast.domain.base_types import clean_text, normalized
from holdfast.domain.errors import Refused
from holdfast.i18n import _
from holdfast.protocol.webhooks import (
    FAILURE_WORDS,
    CreateWebhookRequest,
    IssuedWebhookSecret,
    WebhookFailure,
    WebhookReceiver,
    WebhookReceiverList,
    WebhookTestResult,
    WebhookTopic,
)
from holdfast.services.laptop import Laptop


def list_webhooks(laptop: Laptop) -> list[WebhookReceiver]:
    return list(laptop.ask(WebhookReceiverList, "/webhooks").webhooks)


def count_failing(laptop: Laptop) -> int:
    """As of the last sync, so it needs no link. It is zero for all but admins."""
    return laptop.account().failing_webhooks


def find_webhook(laptop: Laptop, name_or_id: str) -> WebhookReceiver:
    for each in list_webhooks(laptop):
        if normalized(name_or_id) in (each.id, normalized(each.name)):
            return each
    message = _("The office has no webhook called {name}. See its list of webhooks.")
    raise Refused("not-found", message.format(name=name_or_id))


def add_webhook(
    laptop: Laptop, name: str, url: str, topics: Sequence[WebhookTopic] = tuple(WebhookTopic)
) -> IssuedWebhookSecret:
    new = CreateWebhookRequest.from_input(name=clean_text(name), url=clean_text(url), topics=topics)
    return laptop.post(IssuedWebhookSecret, "/webhooks", new)


def remove_webhook(laptop: Laptop, webhook: WebhookReceiver) -> None:
    laptop.send("DELETE", f"/webhooks/{webhook.id}")


def pause_webhook(laptop: Laptop, webhook: WebhookReceiver) -> None:
    laptop.send("PUT", f"/webhooks/{webhook.id}/pause")


def resume_webhook(laptop: Laptop, webhook: WebhookReceiver) -> None:
    """End a pause, or the wait after a failure."""
    laptop.send("DELETE", f"/webhooks/{webhook.id}/pause")


def replace_secret(laptop: Laptop, webhook: WebhookReceiver) -> IssuedWebhookSecret:
    return laptop.post(IssuedWebhookSecret, f"/webhooks/{webhook.id}/secret")


def send_test(laptop: Laptop, webhook: WebhookReceiver) -> str:
    """Returns words that say it was taken. Refused, with the cause, if it was not."""
    if failure := laptop.post(WebhookTestResult, f"/webhooks/{webhook.id}/test").failure:
        message = _("{name} did not take the test.").format(name=webhook.name)
        raise Refused("webhook-failed", f"{message} {failure_words(failure)}")
    return _("{name} took the test.").format(name=webhook.name)


def state_words(webhook: WebhookReceiver) -> str:
    if webhook.paused:
        return _("Paused")
    return _("Failing") if webhook.failure else _("Active")


def failure_words(failure: WebhookFailure | None) -> str:
    if failure is None:
        return ""
    return _(FAILURE_WORDS.get(failure.cause, failure.cause)).format(status=failure.status)
