/** A `fault` stops bough from working. With a `warning` it works, less well. */
export interface Finding {
  check: string;
  level: 'ok' | 'warning' | 'fault';
  detail: string;
  fix: string | null;
}

export function ok(check: string, detail: string): Finding {
  return { check, level: 'ok', detail, fix: null };
}

export function warning(check: string, detail: string, fix: string): Finding {
  return { check, level: 'warning', detail, fix };
}

export function fault(check: string, detail: string, fix: string): Finding {
  return { check, level: 'fault', detail, fix };
}
