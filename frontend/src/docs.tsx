import "./styles/base.css";
import "./styles/controls.css";
import "./styles/content.css";
import "./styles/page.css";
import "./styles/reference.css";
import { render } from "preact";
import { Reference } from "./docs/Reference";

render(<Reference />, document.body);
