import type { JSX, ReactNode } from "react";

/** Plain text where there is no address. */
export function OuterLink({ href, children }: { href?: string; children: ReactNode }): JSX.Element {
  if (!href) return <>{children}</>;
  return (
    <a href={href} rel="noreferrer">
      {children}
    </a>
  );
}
