// Takes a run that is dropped anywhere, and keeps its fate on the screen whatever view is open.
import {
  createContext,
  useContext,
  useEffect,
  useRef,
  useState,
  type JSX,
  type ReactNode,
} from "react";
import { useDropzone, type FileWithPath } from "react-dropzone";
import { useLocation } from "wouter";
import { queryClient } from "../api";
import { useParam } from "../url";
import { UploadNotice, type Attempt } from "./UploadNotice";
import { uploadRun } from "./upload";

export interface Form {
  project: string;
  /** Until it is typed, the test that the view shows. */
  test?: string;
  name: string;
}

interface Uploader {
  form: Required<Form>;
  /** Whether the address says which project. */
  isInProject: boolean;
  change: (fields: Partial<Form>) => void;
  start: (files: FileWithPath[]) => void;
}

const UploaderContext = createContext<Uploader | undefined>(undefined);

export const useUploader = (): Uploader => useContext(UploaderContext)!;

function useWarningOnLeaving(isBusy: boolean) {
  useEffect(() => {
    if (!isBusy) return;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isBusy]);
}

export function Uploads({ children }: { children: ReactNode }): JSX.Element {
  const shownProject = /^\/projects\/([^/]+)/.exec(useLocation()[0])?.[1];
  const [shownTest] = useParam("test");
  const [typed, setTyped] = useState<Form>({ project: "mine", name: "" });
  const form = { ...typed, project: shownProject ?? typed.project, test: typed.test ?? shownTest };
  const change = (fields: Partial<Form>) => setTyped((before) => ({ ...before, ...fields }));
  const [attempts, setAttempts] = useState<Attempt[]>([]);
  const started = useRef(0);
  const isUnderWay = ({ stored, error }: Attempt) => !stored && !error;
  useWarningOnLeaving(attempts.some(isUnderWay));

  const start = (files: FileWithPath[]) => {
    if (files.length === 0) return;
    const id = ++started.current;
    const update = (news: Partial<Attempt>) =>
      setAttempts((all) => all.map((each) => (each.id === id ? { ...each, ...news } : each)));
    const project = form.project.trim();
    setAttempts((all) => [...all.filter(isUnderWay), { id, project, share: 0 }]);
    const destination = {
      parent: `projects/${project}`,
      test: form.test.trim(),
      name: form.name.trim(),
    };
    uploadRun(destination, files, (share) => update({ share })).then(
      (stored) => {
        update({ stored });
        change({ name: "" });
        void queryClient.invalidateQueries();
      },
      (error: unknown) => update({ error }),
    );
  };
  const zone = useDropzone({ onDrop: start, noClick: true, noKeyboard: true });
  const close = ({ id }: Attempt) => setAttempts((all) => all.filter((each) => each.id !== id));
  return (
    <UploaderContext value={{ form, isInProject: shownProject !== undefined, change, start }}>
      <div {...zone.getRootProps({ className: zone.isDragActive ? "window dropping" : "window" })}>
        {children}
        <aside className="uploads" aria-label="Uploads">
          {zone.isDragActive && <p className="tip">Drop the run to upload it to {form.project}.</p>}
          {attempts.map((attempt) => (
            <UploadNotice key={attempt.id} attempt={attempt} onClose={() => close(attempt)} />
          ))}
        </aside>
      </div>
    </UploaderContext>
  );
}
