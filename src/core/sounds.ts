export const SOUND_NAMES = ['chime', 'ping', 'knock', 'rise', 'drop'] as const;
export type SoundName = (typeof SOUND_NAMES)[number];
