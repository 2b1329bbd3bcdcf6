import type { JSX } from "react";

export function FirstSteps({ project }: { project: string }): JSX.Element {
  return (
    <article aria-label="How to begin">
      <h2>There are no runs yet</h2>
      <ol>
        <li>
          Put an <code>xrt.ini</code> beside your program:
          <pre>
            <code>{"[Debug]\nopencl_trace=true\nnative_xrt_trace=true\ndevice_trace=coarse"}</code>
          </pre>
        </li>
        <li>
          Run the program to its end. It leaves <code>xrt.run_summary</code> and some CSV files.
        </li>
        <li>
          Drop that folder on this page, or send it from a terminal:
          <pre>
            <code>fabscope upload RUN_FOLDER --project {project}</code>
          </pre>
        </li>
      </ol>
    </article>
  );
}
