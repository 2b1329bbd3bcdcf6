import { useMutation } from "@tanstack/react-query";
import { useState, type JSX } from "react";
import { useDropzone, type FileWithPath } from "react-dropzone";
import { navigate } from "wouter/use-browser-location";
import { queryClient } from "../api";
import { Failure } from "../components/States";
import { linkTo } from "../url";
import { uploadRun } from "./upload";

/** Without a project, it asks for one. */
export function DropZone({ project, test = "" }: { project?: string; test?: string }): JSX.Element {
  const [typedProject, setProject] = useState("mine");
  const [typedTest, setTest] = useState<string>();
  const [share, setShare] = useState(0);
  const upload = useMutation({
    mutationFn: (files: FileWithPath[]) => {
      setShare(0);
      return uploadRun(
        project ?? `projects/${typedProject.trim()}`,
        (typedTest ?? test).trim(),
        files,
        setShare,
      );
    },
    onSuccess: (run) => {
      void queryClient.invalidateQueries();
      navigate(linkTo(run.name));
    },
  });
  const zone = useDropzone({
    onDrop: (files) => upload.mutate(files),
    noClick: true,
    noKeyboard: true,
    disabled: upload.isPending,
  });
  return (
    <section
      {...zone.getRootProps({
        role: "region",
        className: zone.isDragActive ? "drop active" : "drop",
      })}
      aria-label="Upload"
    >
      <input {...zone.getInputProps()} hidden />
      {upload.isPending ? (
        <label>
          {share < 1 ? "Sending the files…" : "The server is reading the run…"}
          <progress value={share < 1 ? share : undefined} />
        </label>
      ) : (
        <div className="toolbar">
          <span>Drop a run's folder or its files here, or</span>
          <button className="outline" onClick={zone.open}>
            Choose files
          </button>
          {!project && (
            <label>
              Project
              <input value={typedProject} onChange={(event) => setProject(event.target.value)} />
            </label>
          )}
          <label>
            Test
            <input
              placeholder="default"
              value={typedTest ?? test}
              onChange={(event) => setTest(event.target.value)}
            />
          </label>
        </div>
      )}
      {upload.isError && <Failure error={upload.error} />}
    </section>
  );
}
