/**
 * Follows Markdown word by word, and tells which words are certain to be shown as code. It knows only the plainest
 * forms, and stops saying so after anything that a renderer might read another way.
 */
export class CodeSpans {
  #fenced = false;
  #lostFences = false;
  /** A backtick earlier in the paragraph may pair with the next one. */
  #lostTicks = false;
  #column0 = true;
  #blankLine = true;

  /** Takes the next word, which may be empty, and the one space or line end after it. */
  isCode(word: string, after: string): boolean {
    const wasFenced = this.#fenced;
    if (/```|~~~/.test(word)) {
      const isFence = this.#column0 && after === '\n' && (wasFenced ? word === '```' : /^```[\w+#-]*$/.test(word));
      this.#fenced = !wasFenced;
      this.#lostFences ||= !isFence;
      this.#lostTicks = false;
    }
    // A fence or a backtick inside HTML is plain text.
    if (!wasFenced && /^<|<[!?]/.test(word)) this.#lostFences = true;
    const isSpan = /^[(*]*`[\w./()-]+`[.,:;)*]*$/.test(word);
    if (!wasFenced && !this.#fenced && !isSpan && word.includes('`')) this.#lostTicks = true;
    this.#blankLine &&= word === '';
    if (this.#blankLine && after === '\n') this.#lostTicks = false;
    this.#column0 = after === '\n';
    this.#blankLine ||= this.#column0;
    return !this.#lostFences && (this.#fenced || (isSpan && !this.#lostTicks));
  }

  /** The text that follows may be shown on its own, or joined to the text so far. */
  part(): void {
    this.#lostFences ||= this.#fenced;
  }
}
