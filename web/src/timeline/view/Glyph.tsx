// The icons that only the timeline has, drawn like those of components/Icon.tsx.

const PATHS = {
  collapse: "m4.5 2.5 3.5 3.5 3.5-3.5M4.5 13.5 8 10l3.5 3.5",
  expand: "M4.5 6 8 2.5 11.5 6M4.5 10 8 13.5 11.5 10",
  fit: "M2 3.5v9M14 3.5v9M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2",
  keyboard: "M1.5 4h13v8.5h-13zM4.3 6.8h.1M6.8 6.8h.1M9.2 6.8h.1M11.6 6.8h.1M5.5 9.8h5",
  link: "M2 3.5c6 0 4 8.5 11.5 8.5M11.3 9.6l2.4 2.4-2.4 2.4",
  mark: "M4 14V2.5h8.5l-2 3 2 3H4",
  minus: "M3.5 8h9",
  pin: "M5.5 2.5h5M6.5 2.5v4L4.5 9.5h7l-2-3v-4M8 9.5V14",
  plus: "M3.5 8h9M8 3.5v9",
};

export function Glyph({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface GlyphButtonProps {
  glyph: keyof typeof PATHS;
  label: string;
  onClick: () => void;
}

export function GlyphButton({ glyph, label, onClick }: GlyphButtonProps) {
  return (
    <button type="button" class="button quiet" title={label} aria-label={label} onClick={onClick}>
      <Glyph name={glyph} />
    </button>
  );
}
