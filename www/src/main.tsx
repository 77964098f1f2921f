import { render } from "preact";
import { createEngine } from "willrun";
import { App } from "./App.js";
import { OPENING_TEXT } from "./examples.js";
import { messageOf } from "./words.js";
import { Workbench } from "./workbench.js";

const page = await createEngine().then(
  (engine) => <App workbench={new Workbench(engine, OPENING_TEXT)} />,
  (error: unknown) => (
    <p class="splash" role="alert">
      The checker did not start: {messageOf(error)}. Reload the page to try again.
    </p>
  ),
);
const root = document.getElementById("app") ?? document.body;
root.replaceChildren();
render(page, root);
