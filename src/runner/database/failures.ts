import { messageOf } from "../../core/errors.ts";

/** In the words of SQLite, of PostgreSQL and of the system. */
export function isOutOfRoom(error: unknown): boolean {
  return /disk is full|disk I\/O error|no space left|disk quota|readonly database/i.test(messageOf(error));
}

export class MissingDriver extends Error {}

export function missingDriver(name: string): (error: unknown) => never {
  return (error) => {
    const cause = messageOf(error).split("\n")[0];
    throw new MissingDriver(
      `The ${name} package cannot be loaded (${cause}). Run "npm install" in Agent-Reach's folder.`,
    );
  };
}
