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
  return storageFault(error) ?? (error instanceof Error ? error.message : String(error));
}

const STORAGE_FAULTS: [codes: RegExp, cause: string][] = [
  [/^(ENOSPC|EDQUOT|SQLITE_FULL)$/, 'The disk is full; free some space'],
  [/^(EROFS|SQLITE_READONLY.*)$/, 'The file system is read-only; make it writable'],
  [/^(EACCES|EPERM)$/, 'Permission was denied; make it writable'],
  [/^SQLITE_(CORRUPT|NOTADB|IOERR).*$/, "bough's database cannot be used; check the disk, run bough daemon stop"],
];

/** A failure of the disk in a person's words, or null for any other error. */
export function storageFault(error: unknown): string | null {
  const { code = '', path } = (error ?? {}) as NodeJS.ErrnoException;
  const cause = STORAGE_FAULTS.find(([codes]) => codes.test(code))?.[1];
  return cause ? `${path ? `Cannot write ${path}. ` : ''}${cause} and try again.` : null;
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}
