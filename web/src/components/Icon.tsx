// Line icons on a grid of 16. They decorate: the control around one carries the label.

const PATHS = {
  alert: "M8 2 14.5 13.5h-13zM8 6.5v3.2M8 11.6v.1",
  arrow: "M3 8h10M9 4l4 4-4 4",
  check: "m3 8.5 3.2 3.2L13 4.8",
  close: "m4 4 8 8M12 4l-8 8",
  collapse: "m4.5 2.5 3.5 3.5 3.5-3.5M4.5 13.5 8 10l3.5 3.5",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  down: "m4 6 4 4 4-4",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  edit: "m10.5 2.8 2.7 2.7-7.5 7.5-3.2.5.5-3.2z",
  expand: "M4.5 6 8 2.5 11.5 6M4.5 10 8 13.5 11.5 10",
  file: "M3.5 2h6l3 3v9h-9zM9.5 2v3h3",
  fit: "M2 3.5v9M14 3.5v9M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2",
  folder: "M2 3.5h4.5L8 5.2h6v7.8H2z",
  help: "M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8M6.2 6.5a1.8 1.8 0 1 1 2.6 1.6c-.5.3-.8.6-.8 1.1M8 11.3v.1",
  info: "M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8M8 7.5V11M8 5.1v.1",
  keyboard: "M1.5 4h13v8.5h-13zM4.3 6.8h.1M6.8 6.8h.1M9.2 6.8h.1M11.6 6.8h.1M5.5 9.8h5",
  left: "m10 4-4 4 4 4",
  link: "M2 3.5c6 0 4 8.5 11.5 8.5M11.3 9.6l2.4 2.4-2.4 2.4",
  mark: "M4 14V2.5h8.5l-2 3 2 3H4",
  minus: "M3.5 8h9",
  moon: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7",
  note: "M2.5 3h11v8h-6l-3 2.5V11h-2zM5 6h6M5 8.3h4",
  pin: "M5.5 2.5h5M6.5 2.5v4L4.5 9.5h7l-2-3v-4M8 9.5V14",
  plus: "M3.5 8h9M8 3.5v9",
  right: "m6 4 4 4-4 4",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3l3.4 3.4",
  settings: "M2 5h6M11 5h3M2 11h3M8 11h6M9.5 3v4M6.5 9v4",
  sun: "M8 5.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6M8 1.5v1.2M8 13.3v1.2M1.5 8h1.2M13.3 8h1.2M3.4 3.4l.9.9M11.7 11.7l.9.9M3.4 12.6l.9-.9M11.7 4.3l.9-.9",
  timeline: "M2 4h6M6 8h8M3.5 12h6",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  up: "m4 10 4-4 4 4",
  upload: "M8 10.5v-8M4.5 6 8 2.5 11.5 6M3 13.5h10",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick: () => void;
  disabled?: boolean;
}

export function IconButton({ icon, label, ...rest }: IconButtonProps) {
  return (
    <button type="button" class="button quiet" title={label} aria-label={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
