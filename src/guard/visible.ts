const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Text that is safe to print: terminal escapes, bidirectional and zero-width characters are spelt out. */
export function visible(text: string, { lines = false }: { readonly lines?: boolean } = {}): string {
  return text.replace(HIDDEN, (character) =>
    lines && character === '\n'
      ? character
      : `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`,
  );
}
