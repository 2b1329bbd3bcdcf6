import { Component, type ReactNode } from "react";
import { Notice } from "./States";

interface Props {
  /** A fault is forgotten once this changes. */
  address: string;
  children: ReactNode;
}

interface State {
  address: string;
  hasFailed: boolean;
}

/** Without it, a fault in one view would leave the whole page white. */
export class Fallback extends Component<Props, State> {
  override state: State = { address: this.props.address, hasFailed: false };

  static getDerivedStateFromError = (): Partial<State> => ({ hasFailed: true });

  static getDerivedStateFromProps = ({ address }: Props, state: State): State | null =>
    address === state.address ? null : { address, hasFailed: false };

  override render(): ReactNode {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Notice tone="bad">
        This view cannot be shown. <a href={location.pathname}>Open it without its parameters</a>.
      </Notice>
    );
  }
}
