import { Component, type ReactNode } from 'react';
import { Empty } from '../ui/states.tsx';

/** Keeps the other views within reach when one fails, as the map does in a browser without WebGL. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  override state: { error: Error | null } = { error: null };

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Empty title="This view could not be shown">
        {this.state.error.message} <a href={location.pathname + location.search}>Load it again</a>
      </Empty>
    );
  }
}
