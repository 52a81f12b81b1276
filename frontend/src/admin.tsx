import "./styles/base.css";
import "./styles/controls.css";
import "./styles/content.css";
import "./styles/records.css";
import "./styles/page.css";
import "./styles/console.css";
import { render } from "preact";
import { Console } from "./admin/Console";

render(<Console />, document.body);
