import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/components.css";
import { render } from "preact";
import { App } from "./app/App";
import { startRouter } from "./kit/router";
import { startTheme } from "./kit/theme";

startTheme();
startRouter();
render(<App />, document.body);
