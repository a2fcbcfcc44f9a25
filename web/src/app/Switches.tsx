// The buttons for the language and the theme.
import { IconButton } from "../components/Icon";
import { language, setLanguage } from "../kit/i18n";
import { useStore } from "../kit/store";
import { setTheme, theme } from "../kit/theme";
import { t } from "./text";

export function Switches() {
  const isDark = useStore(theme) === "dark";
  return (
    <>
      <button
        type="button"
        class="button quiet"
        onClick={() => setLanguage(language.value === "zh" ? "en" : "zh")}
      >
        {t.otherLanguage}
      </button>
      <IconButton
        icon={isDark ? "sun" : "moon"}
        label={isDark ? t.toLight : t.toDark}
        onClick={() => setTheme(isDark ? "light" : "dark")}
      />
    </>
  );
}
