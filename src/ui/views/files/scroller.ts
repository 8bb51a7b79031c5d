/** A cursor among `length` rows, and the window on them. Its cost does not grow with their number. */
export class Scroller {
  index = 0;
  top = 0;
  height = 1;
  length = 0;

  moveTo(index: number): void {
    this.index = Math.max(0, Math.min(this.length - 1, index));
  }

  /** Shows a row with some of what leads up to it. */
  jumpTo(index: number): void {
    this.moveTo(index);
    this.top = this.index < this.height ? 0 : this.index - Math.floor(this.height / 3);
  }

  /** Moves the window, and the cursor with it. */
  scroll(step: number): void {
    this.top += step;
    this.moveTo(this.index + step);
  }

  /** The indexes in view, from the first to just past the last. */
  window(height: number): [number, number] {
    // Covered by a sheet, it keeps its place.
    if (height <= 0) return [0, 0];
    this.height = height;
    this.top = Math.max(0, this.index - height + 1, Math.min(this.top, this.index, this.length - height));
    return [this.top, Math.min(this.length, this.top + height)];
  }
}
