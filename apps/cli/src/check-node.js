// Plain JavaScript with no imports, as it must run where the rest cannot: some dependencies `require` ES modules.
const [major, minor] = process.versions.node.split('.').map(Number);

if (!(major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19))) {
  console.error(
    `Linepulse runs on Node 20.19 and later in 20, or on 22.12 and later. This is ${process.versions.node}.`,
  );
  process.exit(1);
}
