"""What a speech server sends, as samples or as a failure."""

import httpx
import numpy as np
import pytest
from hypothesis import given, settings

from tests.support.signals import in_pieces, pitch, recording, rms, tone
from tests.support.speech_servers import UNKNOWN, pcm, wav
from vaak.engines.speech_server.failures import ServerFailed
from vaak.engines.speech_server.reply import ReplyReader

CHUNKED = {"transfer-encoding": "chunked"}
TAGS = b"LIST\x05\0\0\0INFOx\0"
TWO_FILES = wav(pcm(0.1, 44_100, 2), 44_100, 2) + TAGS + wav(pcm(0.4, 16_000), 16_000)


def read(*pieces, headers=CHUNKED, pcm_rate=None):
    reader = ReplyReader(httpx.Headers(headers), pcm_rate)
    return np.concatenate([*map(reader.push, pieces), reader.flush()])


def check_tone(samples):
    assert samples.dtype == "float32"
    assert len(samples) == 12_000
    assert pitch(samples) == pytest.approx(440, abs=2)
    assert rms(samples) == pytest.approx(rms(tone(0.5)), rel=0.03)


@pytest.mark.parametrize("rate", [8_000, 22_050, 24_000, 44_100, 48_000])
@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("codec", ["u8", "s16le", "s24le", "s32le", "f32le", "f64le"])
def test_any_wav_that_ffmpeg_writes_keeps_its_pitch_length_and_level(rate, channels, codec):
    check_tone(read(recording(tone(0.5, rate=rate), "wav", f"pcm_{codec}", rate, channels)))


@pytest.mark.parametrize("size", [0, UNKNOWN, UNKNOWN - 36, 0x7FFFFFFF, 0x7FFFF000])
def test_a_header_may_leave_the_length_open(size):
    check_tone(read(wav(pcm(rate=22_050), 22_050, size=size)))


def test_files_in_a_row_are_all_heard_and_their_tags_are_not():
    samples = read(TWO_FILES + TAGS)
    assert len(samples) == 12_000
    assert (pitch(samples[:2400]), pitch(samples[2400:])) == (440, 440)


@settings(max_examples=25)
@given(in_pieces(TWO_FILES))
def test_pieces_give_what_the_whole_gives(pieces):
    np.testing.assert_allclose(read(*pieces), read(TWO_FILES), atol=1e-5)


def test_a_file_cut_at_any_byte_is_refused():
    file = wav(pcm(0.02))
    assert len(read(file)) == 480
    for length in range(len(file)):
        with pytest.raises(ServerFailed):
            read(file[:length])


@pytest.mark.parametrize(
    ("headers", "rate", "channels"),
    [
        ({}, 22_050, 1),
        ({"x-sample-rate": "48000", "x-channels": "2"}, 48_000, 2),
        ({"content-type": "audio/pcm; rate=44100; channels=2"}, 44_100, 2),
    ],
)
def test_bare_samples_have_the_rate_that_the_server_states_or_else_the_cards(
    headers, rate, channels
):
    check_tone(read(pcm(0.5, rate, channels), headers=CHUNKED | headers, pcm_rate=22_050))


def test_a_header_beats_the_cards_rate():
    check_tone(read(wav(pcm(rate=48_000), 48_000), pcm_rate=16_000))


@pytest.mark.parametrize("pcm_rate", [None, 24_000])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{}", "with text"),
        (('{"error": "' + "त्रुटि " * 200 + '"} ').encode(), "with text"),
        (b"\xef\xbb\xbf\n<!doctype html>" + b"<p>Sign in</p>" * 100, "with text"),
        (b'data: {"type": "speech.audio.delta"}\n\n' * 50, "with text"),
        (recording(tone(0.5), "mp3", "libmp3lame"), "compressed"),
        (recording(tone(0.5), "flac", "flac"), "compressed"),
        (recording(tone(0.5), "wav", "pcm_mulaw"), "neither integers nor floats"),
        (b"", "no audio"),
        (wav(b""), "no audio"),
        (wav(pcm(), rate=1), "at 1 Hz"),
        (wav(pcm(), channels=0), "0 channels"),
        (wav(pcm(), size=4800), "damaged"),
        (wav(pcm()).replace(b"WAVE", b"WEBP"), "damaged"),
        (wav(pcm() + b"\0", size=UNKNOWN), "broke off"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_not_whole_audio_is_refused_whatever_its_label(body, cause, pcm_rate):
    with pytest.raises(ServerFailed, match=cause):
        read(body, headers=CHUNKED | {"content-type": "audio/wav"}, pcm_rate=pcm_rate)


def test_the_rate_of_bare_samples_is_never_guessed():
    with pytest.raises(ServerFailed, match="set pcm_rate"):
        read(pcm())


def test_something_must_mark_the_end():
    check_tone(read(wav(pcm()), headers={}))
    for body in (wav(pcm(), size=UNKNOWN), pcm()):
        with pytest.raises(ServerFailed, match="could not be told from a whole one"):
            read(body, headers={}, pcm_rate=24_000)


def test_a_reply_cannot_go_on_for_ever():
    with pytest.raises(ServerFailed, match="over 300 seconds"):
        read(wav(b"", size=UNKNOWN), *[pcm(10)] * 31)
