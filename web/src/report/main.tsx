// Where the report starts: one file that asks no server for anything.
import "../styles/tokens.css";
import "../styles/base.css";
import "../styles/components.css";
import "../styles/shared.css";
import "../app/app.css";
import { render } from "preact";
import { keepRouteInMemory } from "../kit/router";
import { startTheme } from "../kit/theme";
import type { ReportData } from "./data";
import { Report } from "./Report";

const data: ReportData = JSON.parse(document.getElementById("data")?.textContent ?? "");
document.title = `${data.name} · npuscope`;
startTheme();
keepRouteInMemory();
render(<Report data={data} />, document.body);
