export type ErrorKind = 'refused' | 'usage';

/** A refusal that a yes can lift: the client asks, then repeats the request with `confirmed: token`. */
export interface Confirmation {
  question: string;
  token: string;
}

/** A failure to show to a person. The message names the cause and, where there is one, the next step. */
export class BoughError extends Error {
  readonly kind: ErrorKind;
  readonly confirmation: Confirmation | undefined;

  constructor(message: string, kind: ErrorKind = 'refused', confirmation?: Confirmation) {
    super(message);
    this.kind = kind;
    this.confirmation = confirmation;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}
