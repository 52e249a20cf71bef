// A recording to clone, from a file or the microphone.

const MOST_BYTES = 10 * 2 ** 20;
const MOST_MILLISECONDS = 29_000;

export function asDataUri(blob) {
  if (blob.size > MOST_BYTES) throw new Error("That recording is over the limit of 10 MiB.");
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error("That file could not be read."));
    reader.readAsDataURL(blob);
  });
}

// Gives `stop`, and `recorded`, which resolves once it is called or the time is up.
export async function startRecording() {
  if (!navigator.mediaDevices) throw new Error("Browsers record only over HTTPS or on localhost.");
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => {
    throw new Error("The microphone is missing, or the browser was not allowed to use it.");
  });
  const recorder = new MediaRecorder(microphone);
  const recorded = new Promise((resolve) => (recorder.ondataavailable = (e) => resolve(e.data)));
  const stop = () => {
    recorder.stop();
    microphone.getTracks().forEach((track) => track.stop());
  };
  recorder.start();
  setTimeout(stop, MOST_MILLISECONDS);
  return { stop, recorded };
}
