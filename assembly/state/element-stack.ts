// The open elements of arguments that are written as nested elements, such as `<user><name>Ada</name></user>`.
import { UnitBuffer } from "../text/buffer";
import { addressOf } from "../text/characters";

const LENGTH_UNITS = 2;

/** Holds each element's name, followed by that name's length. */
@unmanaged
export class ElementStack extends UnitBuffer {
  /** The innermost element has shown neither text nor a child. */
  isEmptyElement: bool = false;
  /** Where its content starts. */
  contentStart: i32 = 0;

  enter(name: UnitBuffer): void {
    this.append(name.text, name.length);
    this.push(name.length >>> 16);
    this.push(name.length & 0xffff);
  }

  leave(): void {
    this.length -= this.innermostLength + LENGTH_UNITS;
  }

  isInnermost(name: UnitBuffer): bool {
    if (!this.length) return false;
    const length = this.innermostLength;
    return name.equals(addressOf(this.text, this.length - LENGTH_UNITS - length), length);
  }

  private get innermostLength(): i32 {
    return (this.at(this.length - 2) << 16) | this.last;
  }
}
