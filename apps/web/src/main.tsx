import '@fontsource-variable/inter';
import './styles/base.css';
import './styles/controls.css';
import './styles/page.css';
import './styles/table.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/client.ts';
import { App } from './shell/app.tsx';

createRoot(document.getElementById('app') ?? document.body).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
);
