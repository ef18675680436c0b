// Holds a WebSocket away from the page's thread, where thousands of messages a second would each cost a task.
// It takes the URL, gives the messages in batches, and gives null when the socket has closed.

const LARGEST_BATCH = 250;
const LONGEST_WAIT_MS = 30;

let batch: string[] = [];
let timer: number | undefined;

function handOver(): void {
  clearTimeout(timer);
  if (batch.length > 0) postMessage(batch);
  batch = [];
}

self.onmessage = ({ data: url }: MessageEvent<string>) => {
  const socket = new WebSocket(url);
  socket.onmessage = ({ data }) => {
    const length = batch.push(data);
    if (length === 1) timer = self.setTimeout(handOver, LONGEST_WAIT_MS);
    else if (length === LARGEST_BATCH) handOver();
  };
  socket.onclose = () => {
    handOver();
    postMessage(null);
  };
};
