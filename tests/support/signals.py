import io
import re
import subprocess
import wave
from types import SimpleNamespace

import av
import numpy as np
from hypothesis import strategies as st

from vaak.audio.read import read_audio

RATE = 24_000


def tone(seconds, hertz=440, level=0.3, rate=RATE):
    return (level * np.cos(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(
        "f4"
    )


def quiet(seconds):
    return np.zeros(round(seconds * RATE), "f4")


def pitch(samples, rate=RATE):
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)))).argmax() * rate / len(samples)


def rms(samples):
    return float(np.sqrt(np.mean(np.square(samples))))


def decoded(data, form="wav", rate=RATE):
    """Any of our formats as samples at `rate`, which bare ones must already have."""
    if form == "pcm":
        return np.frombuffer(data, "<i2").astype("f4") / 32768
    if form == "f32":
        return np.frombuffer(data, "<f4")
    if form in ("mulaw", "alaw"):
        with av.open(io.BytesIO(data), format=form, options={"sample_rate": str(rate)}) as file:
            return np.concatenate([f.to_ndarray()[0] for f in file.decode()]).astype("f4") / 32768
    return read_audio(io.BytesIO(data), rate, 10_000, "the audio")


def wav_header(data):
    with wave.open(io.BytesIO(data)) as file:
        return file.getparams()


def recording(samples, container="wav", codec="pcm_s16le", rate=RATE, channels=1):
    """A file as a phone or a browser would save it."""
    file, layout = io.BytesIO(), "stereo" if channels == 2 else "mono"
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.tile(samples, (channels, 1)), "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()


@st.composite
def in_pieces(draw, whole):
    cuts = sorted(draw(st.lists(st.integers(0, len(whole)), max_size=25)))
    return [whole[start:end] for start, end in zip([0, *cuts], [*cuts, len(whole)], strict=True)]


def measured(samples, rate=RATE):
    """Loudness and true peak, by FFmpeg's own meter."""
    command = f"ffmpeg -nostats -f f32le -ar {rate} -i - -af ebur128=peak=true -f null -"
    data = samples.astype("<f4").tobytes()
    log = subprocess.run(command.split(), input=data, capture_output=True, check=True).stderr
    lufs, peak = (float(re.findall(rf"{name}: +(\S+)", log.decode())[-1]) for name in ("I", "Peak"))
    return SimpleNamespace(lufs=lufs, true_peak_db=peak)
