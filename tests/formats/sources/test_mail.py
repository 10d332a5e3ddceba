import gzip
import json
import mailbox
from email import policy
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spanwise.formats.sources import mailboxes

from saved_files import read_with_messages, text_of, zipped

BODY = "Inés Muñoz will meet Søren Bø in Tromsø, where the long-awaited harbour opens on Monday."


def message(body=BODY, subject="Visit to Tromsø", **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = '"Bø, Søren" <s@example.org>', subject
    mail["To"], mail["Cc"] = "Inés <i@example.org>, p@example.org", "l@example.org"
    mail["Date"] = "Mon, 04 Mar 2024 09:30:00 +0100"
    mail.set_content(body, **options)
    return mail


def body_of(document):
    return document.text.partition("\n\n")[2]


@pytest.mark.parametrize("name", ["a.eml", "1709541000.M1P2.host"])
@pytest.mark.parametrize("charset", ["utf-8", "latin1"])
@pytest.mark.parametrize("transfer", ["quoted-printable", "base64", "8bit"])
def test_headers_and_body_are_decoded(tmp_path, name, charset, transfer):
    content = message(charset=charset, cte=transfer).as_bytes(policy=policy.SMTP)
    [document], messages = read_with_messages(tmp_path, name, content)
    assert (body_of(document), messages) == (BODY, [])
    assert "Subject: Visit to Tromsø\n" in document.text
    assert document.meta == {
        "sender": "Bø, Søren <s@example.org>",
        "recipients": ["Inés <i@example.org>", "p@example.org", "l@example.org"],
        "date": "2024-03-04T09:30:00+01:00",
        "subject": "Visit to Tromsø",
    }


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("Subject: Tromsø\n\nSøren".encode("utf-8-sig"), "Subject: Tromsø\n\nSøren"),
        ("Subject: Tromsø\n\nSøren".encode("utf-16"), "Subject: Tromsø\n\nSøren"),
        (b"Subject: B\xf8\nContent-Type: text/plain; charset=latin1\n\n\x80", "Subject: Bø\n\n€"),
        (
            b"Content-Type: text/plain; charset=iso-2022-jp\n\n" + "東京".encode("iso2022_jp"),
            "東京",
        ),
        (b"Content-Transfer-Encoding: Quoted-Printable \n\nB=C3= \r\n=B8", "Bø"),
        (
            b"Subject: =?utf-8?q?B=C3?=\n =?utf-8?b?uA==?= and =?x?q?a?=\n\n",
            "Subject: Bø and =?x?q?a?=",
        ),
        (b"Content-Type: text/plain; charset=nonsense\n\nOslo", "Oslo"),
        (b"Content-Type: text/plain; format=flowed; delsp=yes\n\nOs \nlo\nLima", "Oslo\nLima"),
        (b"Date: soon\nContent-Type: text/html\n\n<p>Ida<p>Per", "Date: soon\n\nIda\n\nPer"),
        (b"Content-Type: text/html\n\n<header>Ida,</header>Hi<footer>Per", "Ida,\n\nHi\n\nPer"),
        (
            b'Content-Type: multipart/related; boundary=b; start="<p>"\n\n'
            b"--b\nContent-Type: image/png\nContent-ID: <i>\n\nx\n"
            b"--b\nContent-Type: text/html\nContent-ID: <p>\n\n<p>Oslo\n--b--\n",
            "Oslo",
        ),
    ],
)
def test_what_mail_programs_really_send(tmp_path, content, text):
    assert text_of(tmp_path, "a.eml", content) == text


def test_a_message_saved_as_txt_is_decoded_only_if_it_is_encoded(tmp_path):
    assert text_of(tmp_path, "a.txt", message(cte="base64").as_bytes()).endswith(BODY)
    plain = "Message-ID: <1>\nFrom: Ida\n\nx =C3 y"
    assert text_of(tmp_path, "a.txt", plain) == plain


def test_a_typed_memo_stays_as_it_is(tmp_path):
    memo = "From: Ida\r\nTo: Per\r\nRoom: 4\r\n\r\nx =C3 y"
    assert text_of(tmp_path, "memo", memo) == memo


@pytest.mark.parametrize("plain", [BODY, "See the HTML."])
def test_of_two_forms_of_a_body_one_is_read(tmp_path, plain):
    (mail := message(plain)).add_alternative(f"<p>{BODY}", subtype="html")
    assert body_of(read_with_messages(tmp_path, "a.eml", mail.as_bytes())[0][0]) == BODY


def test_attachments_are_documents_of_their_own(tmp_path):
    word = zipped({"word/document.xml": "<p><r><t>Lima</t></r></p>"})
    mail = message()
    mail.add_attachment(word, "application", "octet-stream", filename="../plán.docx")
    mail.add_attachment("Łódź", charset="iso-8859-2", filename="a.txt")
    mail.add_attachment(b"%PDF-1.4"[:3], "application", "pdf", filename="cut.pdf")
    mail.add_attachment("id,text\n7,Cork\n", subtype="csv")
    mail.add_attachment("Pune", filename="a.txt")
    mail.add_attachment(b"\x89PNG", "image", "png", filename="map.png")
    mail.add_attachment(message("Graz", subject="Earlier"))
    [own, *attached], [note] = read_with_messages(tmp_path, "a.eml", mail.as_bytes())

    assert "a.eml/cut.pdf: this is no PDF" in str(attached.pop(2))
    assert [(str(d.id).removeprefix(own.id), d.text.split()[-1]) for d in attached] == [
        *[("/plán.docx", "Lima"), ("/a.txt", "Łódź"), ("7", "Cork"), ("/5-a.txt", "Pune")],
        ("/part.eml", "Graz"),
    ]
    assert attached[0].meta == own.meta | {"attached_to": own.id, "attachment": "plán.docx"}
    assert (body_of(own), attached[-1].meta["subject"]) == (BODY, "Earlier")
    assert "such as map.png: 1" in note


def test_json_is_a_list_when_a_message_has_attachments(cli):
    (mail := message()).add_attachment("Pune", filename="a.txt")
    out = cli(
        "classify", "-", *"--label a --label b --format json".split(), stdin=mail.as_bytes()
    ).out
    assert [result["id"] for result in json.loads(out)] == ["stdin", "stdin/a.txt"]


def nested(depth):
    opening = "Content-Type: multipart/mixed; boundary=b{0}\n\n--b{0}\n"
    return "".join(map(opening.format, range(depth))).encode()


def attached(data, name, times=1):
    mail = message()
    for _ in range(times):
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    return mail.as_bytes()


def attached_again(depth):
    return attached(attached_again(depth - 1), "a.eml") if depth else message().as_bytes()


REFUSALS = {
    "large": (lambda: b"To: a\n\n" + b"a" * 1_000_000, "larger than 1 MB"),
    "long": (lambda: b"To: a\n\n" + b"a" * 2000, "--max-characters"),
    "many lines": (lambda: b"To: a\n" + b"\n" * 99_999, "too many lines"),
    "deep": (lambda: nested(2000), "nest too deeply"),
    "forwarded": (lambda: b"Content-Type: message/rfc822\n\n" * 2000, "nest too deeply"),
    "attached": (lambda: attached_again(11), "over 10 deep"),
    "many parts": (lambda: nested(1) + b"\n--b0\n" * 2000, "over 1,000 parts"),
    "long header": (lambda: b'Content-Type: a/b; "' + b";" * 99_999, "overlong header"),
    "bombs": (lambda: attached(gzip.compress(b" " * 600_000), "a.html.gz", 3), "unpacks to more"),
    "no boundary": (lambda: nested(1)[:-5] + b"Oslo", "damaged or cut off"),
    "encrypted": (lambda: b"Content-Type: application/pkcs7-mime\n\nabcd", "is encrypted"),
    "no headers": (lambda: b"Ida went home.", "no e-mail"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_mail_has_the_limits_of_other_files(tmp_path, name):
    make, cause = REFUSALS[name]
    limits = {"max_unpacked_mb": 1, "max_characters": 1000}
    [*_, error], _ = read_with_messages(tmp_path, "a.eml", make(), **limits)
    assert isinstance(error, ValueError)
    assert cause in str(error)


def test_a_message_that_stops_early_is_read_with_a_warning(tmp_path):
    [document], [warning] = read_with_messages(tmp_path, "a.eml", nested(1) + b"\nOslo")
    assert (document.text, "cut off" in warning) == ("Oslo", True)


def test_a_bad_message_does_not_stop_its_mailbox(tmp_path):
    bodies = [b"To: a\n\n" + b"a" * 1_000_000, nested(99), b"To: b\n\nFrom 9:30 on\nRoom: 4"]
    content = b"".join(b"From - Mon Mar  4 09:30:00 2024\r\n%b\n\n" % body for body in bodies)
    [large, deep, good], _ = read_with_messages(tmp_path, "Inbox", content, max_unpacked_mb=1)
    assert "Inbox:1: the message is larger" in str(large)
    assert "Inbox:2: the message has parts" in str(deep)
    assert (good.id[-7:], body_of(good)) == ("Inbox:3", "From 9:30 on\nRoom: 4")


LINES = st.sampled_from(
    ["From a Mon Mar  4 09:30:00 2024", "To: b", "", "Søren =C3", "-- ", "a" * 600]
)


@settings(max_examples=25)
@given(
    st.lists(st.lists(LINES, max_size=5).map("\n".join), min_size=1, max_size=3),
    st.sampled_from(["8bit", "quoted-printable", "base64"]),
    st.integers(1, 300),
)
def test_a_mailbox_gives_its_messages_wherever_its_blocks_are_cut(
    tmp_path_factory, bodies, transfer, block
):
    box = mailbox.mbox(path := tmp_path_factory.mktemp("mail") / "a.mbox")
    for body in bodies:
        box.add(message(body, cte=transfer).as_bytes())
    box.close()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mailboxes, "_BLOCK", block)
        documents, _ = read_with_messages(path.parent, "b.gz", gzip.compress(path.read_bytes()))
    assert list(map(body_of, documents)) == [body.strip() for body in bodies]
