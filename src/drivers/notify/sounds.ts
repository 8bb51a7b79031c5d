import type { SoundName } from '../../core/sounds.ts';

/** Each partial's frequency as a multiple of the note's, and its loudness. */
type Timbre = [ratio: number, gain: number][];

interface Sound {
  seconds: number;
  /** Seconds in which a note falls to about a third. */
  decay: number;
  timbre: Timbre;
  notes: { at: number; hertz: number }[];
}

const BELL: Timbre = [
  [1, 1],
  [2, 0.35],
  [3.01, 0.12],
];
const SOFT: Timbre = [
  [1, 1],
  [2, 0.15],
];
const WOOD: Timbre = [
  [1, 1],
  [2.3, 0.6],
  [4.1, 0.35],
];

const SOUNDS: Record<SoundName, Sound> = {
  chime: {
    seconds: 0.9,
    decay: 0.2,
    timbre: BELL,
    notes: [
      { at: 0, hertz: 784 },
      { at: 0.13, hertz: 1175 },
    ],
  },
  ping: { seconds: 0.45, decay: 0.1, timbre: SOFT, notes: [{ at: 0, hertz: 1319 }] },
  knock: {
    seconds: 0.35,
    decay: 0.03,
    timbre: WOOD,
    notes: [
      { at: 0, hertz: 240 },
      { at: 0.15, hertz: 220 },
    ],
  },
  rise: {
    seconds: 0.65,
    decay: 0.1,
    timbre: SOFT,
    notes: [
      { at: 0, hertz: 523 },
      { at: 0.09, hertz: 659 },
      { at: 0.18, hertz: 784 },
    ],
  },
  drop: {
    seconds: 0.7,
    decay: 0.12,
    timbre: SOFT,
    notes: [
      { at: 0, hertz: 587 },
      { at: 0.16, hertz: 392 },
    ],
  },
};

const SAMPLE_RATE = 22_050;
const PEAK = 0.5;
// A sound that starts or stops abruptly clicks.
const ATTACK_SECONDS = 0.004;
const RELEASE_SECONDS = 0.06;

/** The sound as a WAV file: 16-bit mono PCM, which every player reads. */
export function synthesise(name: SoundName): Buffer {
  const sound = SOUNDS[name];
  const samples = Array.from({ length: Math.round(sound.seconds * SAMPLE_RATE) }, (_, index) =>
    sampleAt(sound, index / SAMPLE_RATE),
  );
  const loudest = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
  return wav(samples.map((sample) => (sample / loudest) * PEAK));
}

function sampleAt({ seconds, decay, timbre, notes }: Sound, time: number): number {
  let sum = 0;
  for (const { at, hertz } of notes) {
    const age = time - at;
    if (age <= 0) continue;
    for (const [ratio, gain] of timbre) {
      // Higher partials die sooner, as they do in anything struck.
      const envelope = ramp(age / ATTACK_SECONDS) * Math.exp((-age * Math.sqrt(ratio)) / decay);
      sum += gain * envelope * Math.sin(2 * Math.PI * hertz * ratio * age);
    }
  }
  return sum * ramp((seconds - time) / RELEASE_SECONDS);
}

/** Eases from 0 to 1, and stays there. */
function ramp(progress: number): number {
  return progress >= 1 ? 1 : (1 - Math.cos(Math.PI * progress)) / 2;
}

function wav(samples: number[]): Buffer {
  const headerSize = 44;
  const file = Buffer.alloc(headerSize + samples.length * 2);
  file.write('RIFF', 0);
  file.writeUInt32LE(file.length - 8, 4);
  file.write('WAVEfmt ', 8);
  file.writeUInt32LE(16, 16); // size of the format chunk
  file.writeUInt16LE(1, 20); // PCM
  file.writeUInt16LE(1, 22); // channels
  file.writeUInt32LE(SAMPLE_RATE, 24);
  file.writeUInt32LE(SAMPLE_RATE * 2, 28); // bytes a second
  file.writeUInt16LE(2, 32); // bytes a sample
  file.writeUInt16LE(16, 34); // bits a sample
  file.write('data', 36);
  file.writeUInt32LE(file.length - headerSize, 40);
  for (const [index, sample] of samples.entries())
    file.writeInt16LE(Math.round(sample * 0x7fff), headerSize + index * 2);
  return file;
}
