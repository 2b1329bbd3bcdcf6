import { useRef, type JSX } from "react";
import { useUploader, type Form } from "./Uploads";

function Chooser({ label, isFolder }: { label: string; isFolder: boolean }) {
  const { start } = useUploader();
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <input
        ref={input}
        type="file"
        aria-label={label}
        multiple
        hidden
        {...(isFolder && { webkitdirectory: "" })}
        onChange={({ target }) => {
          start([...(target.files ?? [])]);
          // Or choosing the same again would do nothing.
          target.value = "";
        }}
      />
      <button className="outline" onClick={() => input.current?.click()}>
        {label}
      </button>
    </>
  );
}

export function UploadBox(): JSX.Element {
  const { form, isInProject, change } = useUploader();
  const field = (key: keyof Form, label: string, placeholder?: string) => (
    <label>
      {label}
      <input
        placeholder={placeholder}
        value={form[key]}
        onChange={(event) => change({ [key]: event.target.value })}
      />
    </label>
  );
  return (
    <section className="drop" aria-label="Upload">
      <div className="toolbar">
        <span>Drop a run anywhere on the page, or</span>
        <Chooser label="Choose a folder" isFolder />
        <Chooser label="Choose files" isFolder={false} />
        {!isInProject && field("project", "Project")}
        {field("test", "Test", "default")}
        {field("name", "Name", "as its folder")}
      </div>
    </section>
  );
}
