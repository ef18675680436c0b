import { QUEUES_PATH } from './token.ts';

/** What a browser gets in place of the admin pages until it has the token. */
export const TOKEN_PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>Linepulse: token needed</title>
<main>
<h1>The queues need the admin token</h1>
<p>Open the link that Linepulse printed when it started, or enter the token here.
If you have set <code>server.token</code> or <code>LINEPULSE_TOKEN</code>, that is the token.</p>
<form action="${QUEUES_PATH}">
<label>Token <input name="token" type="password" required autofocus></label>
<button>Open the queues</button>
</form>
<p><a href="/">Back to Linepulse</a></p>
</main>
</html>
`;
