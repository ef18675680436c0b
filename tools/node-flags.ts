/** The young generation that Node 24 has. It saves Node 20 and 22 a tenth of their CPU, and only works at the start. */
export const NODE_FLAGS = ['--max-semi-space-size=64'];
