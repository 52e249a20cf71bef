import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.signals import (
    RATE,
    decoded,
    in_pieces,
    pitch,
    quiet,
    recording,
    rms,
    tone,
    wav_header,
)
from vaak.audio.encode import FORMATS, Encoder, writing
from vaak.audio.filters import resample, resampler, tempo
from vaak.audio.join import CROSSFADE, EDGE_FADE, Joiner, SegmentEnd, SegmentStart, Trimmer
from vaak.audio.read import read_reference
from vaak.errors import BadInput

SIGNAL = np.concatenate([quiet(0.2), tone(0.2), quiet(0.3), tone(0.1, 900), quiet(0.4)])


def run(stage, pieces):
    parts = [*map(stage.push, pieces), stage.flush()]
    return (
        np.frombuffer(b"".join(parts), "u1")
        if isinstance(parts[0], bytes)
        else np.concatenate(parts)
    )


@pytest.mark.parametrize(
    "stage",
    [
        Trimmer,
        lambda: tempo(0.25),
        lambda: tempo(1.3),
        lambda: resampler(RATE, 8000),
        lambda: resampler(RATE, 44100),
        *(
            lambda name=name: Encoder(FORMATS[name])
            for name in ("pcm", "wav", "mp3", "flac", "alaw")
        ),
    ],
)
@settings(max_examples=15)
@given(in_pieces(SIGNAL))
def test_a_stage_gives_in_pieces_what_it_gives_whole(stage, pieces):
    np.testing.assert_allclose(run(stage(), pieces), run(stage(), [SIGNAL]), atol=1e-6)


@given(st.integers(2 * EDGE_FADE + 1, 5000))
def test_sound_without_silence_changes_only_at_its_very_ends(length):
    samples = np.full(length, 0.5, "f4")
    trimmed = run(Trimmer(), [samples])
    assert np.array_equal(trimmed[EDGE_FADE:-EDGE_FADE], samples[EDGE_FADE:-EDGE_FADE])
    assert trimmed[0] == trimmed[-1] == 0


def test_silence_is_trimmed_from_the_ends_and_the_onset_is_whole():
    inner = SIGNAL[len(quiet(0.2)) : -len(quiet(0.4))]
    trimmed = run(Trimmer(), [SIGNAL])
    assert np.array_equal(trimmed[CROSSFADE : CROSSFADE + len(inner)], inner)
    assert len(trimmed) == CROSSFADE + len(inner) + len(quiet(0.15))


@pytest.mark.parametrize("padding", [0, 0.02, 1])
def test_a_join_costs_no_speech_and_leaves_the_pause(padding):
    joiner, parts, speech = Joiner(), [], np.full(4800, 0.5, "f4")
    for _ in range(2):
        trimmer = Trimmer()
        first = trimmer.push(np.concatenate([quiet(padding), speech, quiet(padding)]))
        parts += [
            joiner.push(SegmentStart(first, trimmer.lead, 0.3)),
            joiner.push(SegmentEnd(trimmer.flush(), trimmer.quiet)),
        ]
    joined = np.concatenate([*parts, joiner.flush()])
    assert (joined == 0.5).sum() >= 2 * (4800 - (0 if padding else 2 * EDGE_FADE))
    assert np.diff(np.flatnonzero(joined)).max() == pytest.approx(0.3 * RATE, abs=3)


def test_room_tone_crossfades_through_a_short_pause():
    joiner, room = Joiner(), np.full(CROSSFADE, 0.002, "f4")
    joiner.push(SegmentEnd(room, quiet=3 * CROSSFADE))
    np.testing.assert_allclose(joiner.push(SegmentStart(room, CROSSFADE, 0.15)), room, atol=1e-5)


@pytest.mark.parametrize("speed", [0.25, 0.6, 1.5, 4])
def test_speed_keeps_the_pitch_and_the_end(speed):
    changed = run(tempo(speed), [tone(1.6), tone(0.4, 1500)])
    assert len(changed) == round(2 * RATE / speed)
    assert pitch(changed[: len(changed) // 2]) == pytest.approx(440, abs=5)
    assert pitch(changed[-len(changed) // 8 :]) == pytest.approx(1500, abs=30)


def test_a_change_of_speed_does_not_wait_for_the_next_chunk():
    assert len(tempo(1.5).push(tone(0.3))) > 0.1 * RATE


def test_a_telephone_rate_has_no_aliases():
    assert rms(resample(tone(1, 4300), RATE, 8000)[400:-400]) < 0.3e-4
    assert rms(resample(tone(1, 3300), RATE, 8000)) == pytest.approx(rms(tone(1)), rel=0.03)


def test_opus_flows_within_100_ms():
    encoder = Encoder(FORMATS["opus"])
    encoder.push(quiet(0))
    assert all(encoder.push(tone(0.1)) for _ in range(10))


def test_a_rate_that_the_codec_lacks_is_refused_with_those_it_has():
    with pytest.raises(BadInput, match="8000, 12000, 16000, 24000, 48000, not 44100"):
        Encoder(FORMATS["opus"], 44100)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a.wav"
    with writing(path) as encoder:
        encoder.push(tone(1))
    with pytest.raises(ZeroDivisionError), writing(path) as encoder:
        encoder.push(tone(2))
        raise ZeroDivisionError
    assert list(tmp_path.iterdir()) == [path]
    assert wav_header(path.read_bytes()).nframes == RATE


@pytest.mark.parametrize(
    ("container", "codec", "rate", "channels"),
    [
        ("wav", "pcm_s24le", 48000, 2),
        ("wav", "pcm_mulaw", 8000, 1),
        ("mp3", "libmp3lame", 44100, 2),
        ("ipod", "aac", 44100, 1),
        ("ogg", "libopus", 48000, 1),
        ("webm", "libopus", 48000, 2),
        ("flac", "flac", 96000, 2),
    ],
)
@pytest.mark.parametrize("level", [0.02, 0.9])
def test_a_reference_is_converted_trimmed_and_levelled(container, codec, rate, channels, level):
    hush = np.zeros(rate, "f4")
    samples = np.concatenate([hush, tone(2, 300, level, rate), hush])
    reference = read_reference(recording(samples, container, codec, rate, channels))
    assert len(reference) / RATE == pytest.approx(2.1, abs=0.1)
    assert pitch(reference) == pytest.approx(300, abs=2)
    assert rms(reference) == pytest.approx(0.07, rel=0.1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: recording(quiet(3)), "silent"),
        (lambda: recording(tone(0.5)), "too short"),
        (lambda: recording(tone(600, rate=8000), "flac", "flac", 8000), "30 seconds"),
        (lambda: b"RIFF" + bytes(10 << 20), "10 MiB"),
        (lambda: b"Dear diary", "not audio"),
        (lambda: b"", "not audio"),
    ],
)
def test_a_bad_reference_is_refused_by_its_cause(make, cause):
    with pytest.raises(BadInput, match=cause):
        read_reference(make())


def test_a_playlist_cannot_make_us_open_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(recording(tone(2)))
    with pytest.raises(BadInput, match="not audio"):
        decoded(b"ffconcat version 1.0\nfile private.wav\n")
