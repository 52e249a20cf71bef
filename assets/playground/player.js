// Plays 16-bit PCM as it arrives, and draws it.

const RATE = 24000;
const HEAD_START = 0.08; // Seconds in hand before playing, against network jitter.
const PEAK_SAMPLES = 240;

export class Player {
  #canvas;
  #context = null;
  #pieces = [];
  #peaks = [];
  #odd = new Uint8Array(); // Half a sample, when the network cuts one in two.
  #samples = 0;
  #endsAt = 0;

  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  get seconds() {
    return this.#samples / RATE;
  }

  // Call it from a click or a key press: browsers allow sound only then.
  start() {
    this.stop();
    [this.#pieces, this.#peaks, this.#odd] = [[], [], new Uint8Array()];
    this.#samples = this.#endsAt = 0;
    const context = (this.#context = new AudioContext({ sampleRate: RATE }));
    const animate = () => {
      this.#draw();
      if (this.#context === context) requestAnimationFrame(animate);
    };
    animate();
  }

  push(bytes) {
    const joined = new Uint8Array(this.#odd.length + bytes.length);
    joined.set(this.#odd);
    joined.set(bytes, this.#odd.length);
    const pcm = new Int16Array(joined.buffer, 0, joined.length >> 1);
    this.#odd = joined.slice(pcm.byteLength);
    if (!pcm.length) return;

    const context = this.#context;
    const buffer = context.createBuffer(1, pcm.length, RATE);
    const samples = buffer.getChannelData(0);
    pcm.forEach((value, index) => {
      samples[index] = value / 32768;
      const peak = Math.floor((this.#samples + index) / PEAK_SAMPLES);
      this.#peaks[peak] = Math.max(this.#peaks[peak] ?? 0, Math.abs(samples[index]));
    });
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    if (this.#endsAt <= context.currentTime) this.#endsAt = context.currentTime + HEAD_START;
    source.start(this.#endsAt);
    this.#endsAt += buffer.duration;
    this.#samples += pcm.length;
    this.#pieces.push(pcm);
  }

  // Resolves when all that was pushed has been heard, or playing is stopped.
  async played() {
    const context = this.#context;
    while (context && this.#context === context && context.currentTime < this.#endsAt) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }

  stop() {
    this.#context?.close();
    this.#context = null;
  }

  wav() {
    const size = 2 * this.#samples;
    const words = (...values) => new Uint32Array(values);
    const monoPcm16 = words(16, 0x10001, RATE, 2 * RATE, 0x100002);
    const header = ["RIFF", words(36 + size), "WAVEfmt ", monoPcm16, "data", words(size)];
    return new Blob([...header, ...this.#pieces], { type: "audio/wav" });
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
    const unheard = this.#context ? Math.max(0, this.#endsAt - this.#context.currentTime) : 0;
    const heardPeaks = ((this.seconds - unheard) * RATE) / PEAK_SAMPLES;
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
