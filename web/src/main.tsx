// Where the viewer starts.
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/components.css";
import "./styles/shared.css";
import { render } from "preact";
import { App } from "./app/App";
import { startRouter } from "./kit/router";
import { startSession } from "./kit/session";
import { startTheme } from "./kit/theme";
import { acceptDrops } from "./pages/runs/drop";

startTheme();
startRouter();
startSession();
acceptDrops();
render(<App />, document.body);
