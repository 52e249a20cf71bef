// Plays 16-bit PCM as it arrives, and draws it.

const RATE = 24000;
const HEAD_START = 0.08; // Seconds in hand before playing, against network jitter.
const PEAK_SAMPLES = 240;

export class Player {
  #canvas;
  #onMove;
  #context = null;
  #pieces = [];
  #peaks = [];
  #odd = new Uint8Array(); // Half a sample, when the network cuts one in two.
  #samples = 0;
  #endsAt = 0;
  #skipped = 0; // Samples still to pass over, which may not have come yet.

  // `onMove` is told the second that is being heard, or null once playing stops.
  constructor(canvas, onMove) {
    this.#canvas = canvas;
    this.#onMove = onMove;
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  get seconds() {
    return this.#samples / RATE;
  }

  get isPlaying() {
    return this.#unheard > 0;
  }

  get #unheard() {
    return this.#context ? Math.max(0, this.#endsAt - this.#context.currentTime) : 0;
  }

  start() {
    [this.#pieces, this.#peaks, this.#odd, this.#samples] = [[], [], new Uint8Array(), 0];
    this.playFrom(0);
  }

  // Call it from a click or a key press: browsers allow sound only then.
  playFrom(seconds) {
    this.stop();
    this.#endsAt = 0;
    const context = (this.#context = new AudioContext({ sampleRate: RATE }));
    this.#skipped = Math.round(seconds * RATE);
    for (const piece of this.#pieces) this.#schedule(piece);
    const animate = () => {
      this.#draw();
      if (this.#context !== context) return;
      this.#onMove(Math.max(seconds, this.seconds - this.#unheard));
      requestAnimationFrame(animate);
    };
    animate();
  }

  pushBase64(audio) {
    const bytes = Uint8Array.from(atob(audio), (letter) => letter.charCodeAt(0));
    const joined = new Uint8Array(this.#odd.length + bytes.length);
    joined.set(this.#odd);
    joined.set(bytes, this.#odd.length);
    const pcm = new Int16Array(joined.buffer, 0, joined.length >> 1);
    this.#odd = joined.slice(pcm.byteLength);
    if (!pcm.length) return;

    const samples = Float32Array.from(pcm, (value) => value / 32768);
    samples.forEach((value, index) => {
      const peak = Math.floor((this.#samples + index) / PEAK_SAMPLES);
      this.#peaks[peak] = Math.max(this.#peaks[peak] ?? 0, Math.abs(value));
    });
    this.#samples += samples.length;
    this.#pieces.push(samples);
    this.#schedule(samples);
  }

  // Resolves to true when all that was pushed has been heard, or to false if playing is stopped.
  async played() {
    const context = this.#context;
    while (this.#context === context && this.isPlaying) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return context !== null && this.#context === context;
  }

  stop() {
    this.#context?.close();
    this.#context = null;
    this.#onMove(null);
  }

  #schedule(piece) {
    const context = this.#context;
    const samples = piece.subarray(this.#skipped);
    this.#skipped -= piece.length - samples.length;
    if (!samples.length) return;
    const buffer = context.createBuffer(1, samples.length, RATE);
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    if (this.#endsAt <= context.currentTime) this.#endsAt = context.currentTime + HEAD_START;
    source.start(this.#endsAt);
    this.#endsAt += buffer.duration;
  }

  #draw() {
    const canvas = this.#canvas;
    const scale = devicePixelRatio;
    const width = (canvas.width = canvas.clientWidth * scale);
    const height = (canvas.height = canvas.clientHeight * scale);
    const pen = canvas.getContext("2d");
    pen.fillStyle = getComputedStyle(canvas).color;

    const [margin, step] = [12 * scale, 5 * scale];
    const bars = Math.floor((width - 2 * margin) / step);
    const perBar = Math.max(1, this.#peaks.length / bars);
    const loudest = this.#peaks.reduce((a, b) => Math.max(a, b), 0.1);
    const heardPeaks = ((this.seconds - this.#unheard) * RATE) / PEAK_SAMPLES;
    for (let bar = 0; bar < bars; bar++) {
      const peak = Math.max(0, ...this.#peaks.slice(bar * perBar, (bar + 1) * perBar));
      const size = Math.max(2 * scale, (peak / loudest) * (height - 2 * margin));
      pen.globalAlpha = bar * perBar < heardPeaks ? 1 : 0.3;
      pen.beginPath();
      pen.roundRect(margin + bar * step, (height - size) / 2, 3 * scale, size, 2 * scale);
      pen.fill();
    }
  }
}
