// The bitmap whose lines hold the rows of one frame: see strips.ts.

const GROWTH_LINES = 128;

export class Atlas {
  readonly canvas = document.createElement("canvas");
  private image = new ImageData(1, 1);
  private pixels = new Int32Array(this.image.data.buffer);
  private used = 0;

  /** Starts a frame `width` device pixels wide. */
  begin(width: number): void {
    this.pixels.fill(0, 0, this.used * this.image.width);
    this.used = 0;
    if (width !== this.image.width) this.resize(width, GROWTH_LINES);
  }

  /** Takes `count` clear lines and gives the index of the first. */
  take(count: number): number {
    this.used += count;
    if (this.used > this.image.height) {
      const old = this.pixels;
      this.resize(this.image.width, this.used + GROWTH_LINES);
      this.pixels.set(old);
    }
    return this.used - count;
  }

  /** Good until the next `take`. */
  line(index: number): Int32Array {
    return this.pixels.subarray(index * this.image.width, (index + 1) * this.image.width);
  }

  /** Makes what was painted available in `canvas`. */
  upload(): void {
    this.canvas.getContext("2d")?.putImageData(this.image, 0, 0, 0, 0, this.image.width, this.used);
  }

  private resize(width: number, height: number): void {
    this.image = new ImageData(width, height);
    this.pixels = new Int32Array(this.image.data.buffer);
    this.canvas.width = width;
    this.canvas.height = height;
  }
}
