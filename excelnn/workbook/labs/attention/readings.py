"""What each sheet's numbers say of the last word, in a sentence that follows the step."""

from excelnn.layout.page import Page
from excelnn.maths.blocks import Block
from excelnn.workbook.labs.attention.arrows import push
from excelnn.workbook.labs.attention.head import Head, largest
from excelnn.xlsx.live import ABS, IF, Live, factor, join, percent, readable


def _say(head: Head, topic: str, **details: Live) -> Live:
    return head.book.say(f"attending.{topic}.reading", asker=head.asker, **details)


def _word(head: Head, place: int | Live) -> Live:
    return head.sentence.word(place)


def _wanted(head: Head, page: Page) -> Live:
    return head.book.class_name(page.cell(head.book.network.answer, head.last))


def _shares(head: Head, page: Page, between: str) -> Live:
    shares = head.row(page, head.parts.share)
    return head.listed(
        page,
        lambda at: head.book.say("attending.share", word=_word(head, at), share=percent(shares[at])),
        between,
    )


def towards(head: Head, page: Page, place: Live, *blocks: Block) -> list[Live]:
    """Of each, the cell in which the last word looks at this one."""
    return [page.work(page.cell(each, 0, head.last, place)) for each in blocks]


def most_helpful(head: Head, page: Page, deltas: Block | None = None) -> Live:
    return head.best(page, [-each for each in head.row(page, deltas or head.parts.score_delta)])


def query(head: Head, page: Page) -> Live:
    return _say(head, "query", query=head.spelled(page, head.parts.query))


def key(head: Head, page: Page) -> Live:
    return _say(
        head, "key", query=head.spelled(page, head.parts.query), key=head.spelled(page, head.parts.key)
    )


def scores(head: Head, page: Page) -> Live:
    return _say(head, "scores", word=_word(head, head.best(page, head.row(page, head.parts.score))))


def mask(head: Head, page: Page) -> Live:
    return _say(head, "mask", first=_word(head, 0))


def softmax(head: Head, page: Page) -> Live:
    return _say(head, "softmax", shares=_shares(head, page, head.book.words("language.comma")))


def mixing(head: Head, page: Page) -> Live:
    return _say(head, "mixing", shares=_shares(head, page, " + "), mix=head.spelled(page, head.parts.mix))


def guess(head: Head, page: Page) -> Live:
    network = head.book.network
    chance = page.cell(network.output, head.last, page.cell(network.answer, head.last))
    loss = readable(page.cell(network.loss), 3)
    return _say(head, "guess", word=_wanted(head, page), chance=percent(chance), loss=loss)


def error(head: Head, page: Page) -> Live:
    network, wanted = head.book.network, page.work(page.cell(head.book.network.answer, head.last))
    chance, delta = (
        page.work(page.cell(each, head.last, wanted)) for each in (network.output, network.scoring.delta)
    )
    rule = join("(", readable(chance, 3), " − 1) ÷ ", head.last + 1, " = ", readable(delta, 3))
    return _say(head, "error", word=_wanted(head, page), chance=percent(chance), delta=rule)


def wish(head: Head, page: Page) -> Live:
    words, deltas = head.book.words, head.row(page, head.parts.mix_delta)
    most = largest(page, [ABS(each) for each in deltas])
    delta = page.cell(head.parts.mix_delta, 0, head.last, most)
    way = IF(delta < 0, words("attending.wish.higher"), words("attending.wish.lower"))
    return _say(head, "wish", word=_wanted(head, page), number=most + 1, way=way)


def worth(head: Head, page: Page) -> Live:
    best, wanted = _word(head, most_helpful(head, page, head.parts.share_delta)), _wanted(head, page)
    return _say(head, "worth", word=best, wanted=wanted)


def average(head: Head, page: Page) -> Live:
    best, parts = most_helpful(head, page), head.parts
    own, gap = towards(head, page, best, parts.share_delta, parts.gap)
    mean = page.work(head.row(page, parts.shared)[0])
    head.outline(page, parts.gap, best)
    difference = join(readable(own, 4), " − ", factor(mean, 4), " = ", readable(gap, 4))
    return _say(head, "average", word=_word(head, best), difference=difference)


def shift(head: Head, page: Page) -> Live:
    best, parts = most_helpful(head, page), head.parts
    share, gap, delta = towards(head, page, best, parts.share, parts.gap, parts.score_delta)
    numbers = {"share": readable(share, 3), "gap": factor(gap), "delta": readable(delta, 3)}
    return _say(head, "shift", word=_word(head, best), **numbers)


def turn_query(head: Head, page: Page) -> Live:
    return _say(
        head,
        "turn_query",
        word=_word(head, most_helpful(head, page)),
        push=page.spelled(push(head, page), 3),
    )


def turn_key(head: Head, page: Page) -> Live:
    best, say = most_helpful(head, page), head.book.say

    def pull(at: int) -> Live:
        delta = page.work(page.cell(head.parts.score_delta, 0, at, best) * 1e12)
        seen = IF(
            best.equals(at),
            head.book.words("attending.turn_key.itself"),
            say("attending.turn_key.other", word=_word(head, best)),
        )
        query = page.work(head.spelled(page, head.parts.query, at))
        details = {"word": _word(head, at), "seen": page.work(seen), "query": query}
        along, against = (
            join("\n", say(f"attending.turn_key.{key}", **details)) for key in ("along", "against")
        )
        return IF(delta < -1e-3, along, IF(delta > 1e-3, against, ""))

    pushed = page.spelled([-each for each in head.row(page, head.parts.key_delta, best)], 3)
    pulls = head.listed(page, pull, "")
    return say("attending.turn_key.reading", word=_word(head, best), push=pushed, pulls=pulls)


def refill(head: Head, page: Page) -> Live:
    best = most_helpful(head, page)
    share = percent(page.cell(head.parts.share, 0, head.last, best))
    return _say(head, "refill", word=_word(head, best), share=share)
